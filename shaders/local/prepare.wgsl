// Warps the members of each system: one patch under one variation of its setting.

var<storage> patches: array<Patch>;
var<storage> members: array<Members>;
var<storage> variations: array<Setting>;
var<storage, read_write> prepared: array<Prepared>;
var<storage, read_write> variograms: array<Variogram>;
var<uniform> first_system: u32;
var<uniform> systems: u32;
var<uniform> variation_count: u32;
var<uniform> side: u32;

// The ridge that outweighs the rounding of a row's entries.
const LEAST_RIDGE = 1e-5;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= systems {
        return;
    }
    let index = (first_system + id.x) / variation_count;
    let setting = varied(patches[index].setting, variations[(first_system + id.x) % variation_count]);
    let reach = patches[index].reach;
    let v = variogram_of(setting);
    variograms[id.x] = v;
    for (var quad = 0u; quad < side; quad++) {
        let given = members[index * side + quad];
        let sites = sites_at(v, warped(setting.metric, given.places), reach);
        let ridge = setting.noise * given.variances + LEAST_RIDGE * sites.anchor;
        prepared[id.x * side + quad] = Prepared(sites, given.values, select(vec4f(ABSENT), ridge, given.variances > vec4f()));
    }
}
