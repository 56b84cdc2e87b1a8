// The slopes before a hidden layer's gates, and in them.

// What the layer gave. Dividing by the gate costs no digits, and spares keeping what came before it.
var<storage> gated: array<vec4f>;
var<storage, read_write> slopes: array<vec4f>;
var<uniform> first_gate: u32;

fn finish(position: u32, channel: u32, value: vec4f) {
    let gate = shared_gate(position, first_gate + channel);
    let ungated = gated[position * RESULTS + channel] / select(gate, vec4f(1), gate == vec4f());
    slopes[position * RESULTS + channel] = value * gate;
    put_total(position * GATES + first_gate + channel, value * ungated);
}
