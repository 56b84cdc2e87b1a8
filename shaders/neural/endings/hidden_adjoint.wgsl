// The slopes before a hidden layer's gates, and in them.

var<storage> gates: array<vec4f>;
var<storage> ungated: array<vec4f>;
var<storage, read_write> slopes: array<vec4f>;
var<storage, read_write> gate_slopes: array<vec4f>;
var<uniform> first_gate: u32;
// Whether earlier passes have left slopes in the gates.
var<uniform> accumulate: u32;

fn finish(position: u32, channel: u32, value: vec4f) {
    let gate = position * GATES + first_gate + channel;
    slopes[position * RESULTS + channel] = value * gates[gate];
    gate_slopes[gate] = select(vec4f(), gate_slopes[gate], accumulate != 0u) + value * ungated[position * RESULTS + channel];
}
