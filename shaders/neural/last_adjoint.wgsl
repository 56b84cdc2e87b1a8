// The adjoint of `endings/last.wgsl`, in the last layer and in the gates.

var<storage> input: array<vec4f>;
var<storage> ungated: array<vec4f>;
var<storage> output_slopes: array<vec4f>;
var<storage, read_write> slopes: array<vec4f>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = list_index(id);
    if at >= list_length {
        return;
    }
    let gate = at / 4u * GATES + at % 4u;
    let slope = output_slopes[at];
    slopes[at] = shared_gate(at / 4u, at % 4u) * slope;
    put_total(gate, ungated[at] * slope);
    put_total(gate + 4u, DIRECT * input[at] * slope);
}
