// The adjoint of `endings/last.wgsl`, in the last layer and in the gates.

var<storage> gates: array<vec4f>;
var<storage> input: array<vec4f>;
var<storage> ungated: array<vec4f>;
var<storage> output_slopes: array<vec4f>;
var<storage, read_write> slopes: array<vec4f>;
var<storage, read_write> gate_slopes: array<vec4f>;
var<uniform> accumulate: u32;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = list_index(id);
    if at >= list_length {
        return;
    }
    let gate = at / 4u * GATES + at % 4u;
    let slope = output_slopes[at];
    slopes[at] = gates[gate] * slope;
    gate_slopes[gate] = select(vec4f(), gate_slopes[gate], accumulate != 0u) + ungated[at] * slope;
    gate_slopes[gate + 4u] = select(vec4f(), gate_slopes[gate + 4u], accumulate != 0u) + DIRECT * input[at] * slope;
}
