// A hidden layer: each channel times its gate.

var<storage, read_write> output: array<vec4f>;
var<uniform> first_gate: u32;

fn finish(position: u32, channel: u32, value: vec4f) {
    output[position * RESULTS + channel] = value * gates[position * GATES + first_gate + channel];
}
