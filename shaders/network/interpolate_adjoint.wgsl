// The adjoint of the interpolation, without atomics: each node gathers from the rows around it.

var<storage> adjoints: array<f32>;
// Node n's rows are `neighbours[starts[n]..starts[n + 1]]`.
var<storage> starts: array<u32>;
var<storage> neighbours: array<u32>;
var<storage, read_write> gradient: array<mat4x4f>;
var<uniform> node_count: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= node_count {
        return;
    }
    var sum = mat4x4f();
    for (var entry = starts[id.x]; entry < starts[id.x + 1u]; entry++) {
        let row = neighbours[entry];
        let weight = node_weight(node_position(id.x), lattice_position(row));
        @unroll for (var f = 0u; f < 16u; f++) {
            sum[f / 4u][f % 4u] += weight * adjoints[row / 4u * 64u + 4u * f + row % 4u];
        }
    }
    gradient[id.x] += sum;
}
