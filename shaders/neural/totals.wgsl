// Each domain's tallies of a pass, added up.

var<storage> tallies: array<vec4f>;
var<storage, read_write> totals: array<vec4f>;
var<uniform> first_total: u32;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let domain = list_index(id);
    if domain >= list_length {
        return;
    }
    let nodes = (cells_x + 1u) * (cells_y + 1u);
    var sum = vec4f();
    for (var node = 0u; node < nodes; node++) {
        sum += tallies[domain * nodes + node];
    }
    totals[first_total + domain] = sum;
}
