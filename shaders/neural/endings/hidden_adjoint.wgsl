// The slopes before a hidden layer's gates, and in them.

var<storage> ungated: array<vec4f>;
var<storage, read_write> slopes: array<vec4f>;
var<uniform> first_gate: u32;

fn finish(position: u32, channel: u32, value: vec4f) {
    let gate = position * GATES + first_gate + channel;
    slopes[position * RESULTS + channel] = value * shared_gate(position, first_gate + channel);
    put_total(gate, value * ungated[position * RESULTS + channel]);
}
