// Warps a chunk's points.

var<storage> points: array<mat4x4f>;
var<storage, read_write> latent: array<Latent>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let quad = join_team(id);
    let x = points[quad];
    let shift = team_pair(shift_of(x, id.x, rank, team_size));
    if leads {
        latent[quad] = warp(x, shift);
    }
}
