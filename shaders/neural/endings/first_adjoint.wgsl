// The slopes in what the layers read, through the first layer and the direct path.

var<storage> output_slopes: array<vec4f>;
var<storage, read_write> slopes: array<vec4f>;

fn finish(position: u32, channel: u32, value: vec4f) {
    let at = 4u * position + channel;
    slopes[at] = value + DIRECT * shared_gate(position, 4u + channel) * output_slopes[at];
}
