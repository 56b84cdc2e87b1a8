// The loss's slopes in a pass's change. They are over the size of the domain's problem,
// so that faint fields and late passes teach as much as the others.

// Minus the slopes before that. For the energy it is what is left of the residual.
var<storage> residual: array<mat4x4f>;
var<storage> totals: array<vec4f>;
var<storage, read_write> change_slopes: array<mat4x4f>;
var<uniform> first_total: u32;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = list_index(id);
    if index >= list_length {
        return;
    }
    let place = place_of(index, cells() + 1u);
    let sums = totals[first_total + place.z];
    let size = sums.x + RESIDUAL_SHARE * sums.z;
    change_slopes[node_at(place)] = only_if(size > 1e-25 && size < 1e25, residual[node_at(place)] * (-1.0 / size));
}
