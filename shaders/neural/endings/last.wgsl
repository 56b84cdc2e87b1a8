// The last layer and the direct path beside it, each gated.

var<storage> input: array<vec4f>;
var<storage, read_write> ungated: array<vec4f>;
var<storage, read_write> output: array<vec4f>;

fn finish(position: u32, channel: u32, value: vec4f) {
    let at = 4u * position + channel;
    let gate = position * GATES + channel;
    ungated[at] = value;
    output[at] = gates[gate] * value + DIRECT * gates[gate + 4u] * input[at];
}
