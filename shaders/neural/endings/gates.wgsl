// The two layers that make the gates: one RECTIFIED, and one about 1. Spare positions stay zero.

var<storage> features: array<array<vec4f, 6>>;
var<storage, read_write> output: array<vec4f>;

fn finish(position: u32, channel: u32, value: vec4f) {
    let is_node = features[position][4].x;
    output[position * RESULTS + channel] = is_node * select(1.0 + value, max(value, vec4f()), RECTIFIED);
}
