// Warps the members of each system: one patch under one variation of its setting.

var<storage> patches: array<Patch>;
var<storage> members: array<Members>;
var<storage> variations: array<Setting>;
var<storage, read_write> variograms: array<Variogram>;
var<uniform> first_system: u32;
var<uniform> variation_count: u32;
var<uniform> side: u32;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let system = join_team(id);
    let index = (first_system + system) / variation_count;
    let setting = varied(patches[index].setting, variations[(first_system + system) % variation_count]);
    let reach = patches[index].reach;
    let v = variogram_of(setting);
    if leads {
        variograms[system] = v;
    }
    for (var quad = rank; quad < side; quad += team_size) {
        let own = prepared_of(setting, v, members[index * side + quad], reach);
        let first = (system * side + quad) * (DIMS + 3u);
        @unroll for (var axis = 0u; axis < DIMS; axis++) {
            put_prepared(first + axis, own.sites.places[axis]);
        }
        put_prepared(first + DIMS, own.sites.anchor);
        put_prepared(first + DIMS + 1u, own.values);
        put_prepared(first + DIMS + 2u, own.ridge);
    }
}
