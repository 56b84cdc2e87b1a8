// Adds a multiple of the block's prediction to `values`.

var<storage> points: array<mat4x4f>;
var<storage> weights: array<vec4f>;
var<storage, read_write> values: array<vec4f>;
var<uniform> quads: u32;
var<uniform> multiple: f32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= quads {
        return;
    }
    let z = warp(points[id.x]);
    var sum = vec4f();
    for (var k = 0u; k < FREQUENCIES; k++) {
        sum += basis(z, frequency(k)) * weights[k];
    }
    values[id.x] += multiple * sum;
}
