// Reading the gates. The stacked passes of training share those of the first.

var<storage> gates: array<vec4f>;
var<uniform> gated_positions: u32;

fn shared_gate(position: u32, channel: u32) -> vec4f {
    return gates[(position - quotient(position, gated_positions) * gated_positions) * GATES + channel];
}
