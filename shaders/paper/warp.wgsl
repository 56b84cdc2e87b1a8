// Warps a chunk's points.

var<storage> points: array<mat4x4f>;
var<storage, read_write> latent: array<Latent>;
var<uniform> quads: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let z = warp(points[min(id.x, quads - 1u)], id.x);
    if id.x < quads {
        latent[id.x] = z;
    }
}
