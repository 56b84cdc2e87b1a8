// Adds a multiple of the block's prediction to `values`.

var<storage> points: array<mat4x4f>;
var<storage> weights: array<vec4f>;
var<storage, read_write> values: array<vec4f>;
var<uniform> quads: u32;
var<uniform> multiple: f32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let x = points[min(id.x, quads - 1u)];
    let z = warp(x, shift_of(x, id.x, 0u, 1u));
    var sum = vec4f();
    for (var first = 0u; first < FREQUENCIES; first += TAKING_TURNS) {
        let k = first + id.x % TAKING_TURNS;
        let own = mat4x4f(vec4f(frequency(k), 0, 0), weights[k], vec4f(), vec4f());
        for (var turn = 0u; turn < TAKING_TURNS; turn++) {
            let of_k = from_lane(own, turn);
            sum += basis(z, of_k[0].xy) * of_k[1];
        }
    }
    if id.x < quads {
        values[id.x] += multiple * sum;
    }
}
