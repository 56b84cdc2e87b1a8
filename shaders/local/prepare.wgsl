// Warps the members of each system: one patch under one variation of its setting.

var<storage> patches: array<Patch>;
var<storage> members: array<Members>;
var<storage> variations: array<Setting>;
var<storage, read_write> prepared: array<Prepared>;
var<storage, read_write> variograms: array<Variogram>;
var<uniform> first_system: u32;
var<uniform> variation_count: u32;
var<uniform> side: u32;

// The ridge that outweighs the rounding of a row's entries.
const LEAST_RIDGE = 1e-5;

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
        let given = members[index * side + quad];
        let sites = sites_at(v, warped(setting.metric, given.places), reach);
        let ridge = setting.noise * given.variances + LEAST_RIDGE * sites.anchor;
        prepared[system * side + quad] = Prepared(sites, given.values, select(vec4f(ABSENT), ridge, given.variances > vec4f()));
    }
}
