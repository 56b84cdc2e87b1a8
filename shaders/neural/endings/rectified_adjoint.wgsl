// The slopes before a rectifier.

var<storage> rectified: array<vec4f>;
var<storage, read_write> slopes: array<vec4f>;

fn finish(position: u32, channel: u32, value: vec4f) {
    let at = position * RESULTS + channel;
    slopes[at] = select(vec4f(), value, rectified[at] > vec4f());
}
