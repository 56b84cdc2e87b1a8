// The baseline for waves: a leapfrog step of the five-point Laplacian, on a staircased disc.
// A thread walks down a strip four nodes wide, so that it loads each node once.

var<storage> now: array<vec4f>;
// The step before, which the next replaces.
var<storage, read_write> other: array<vec4f>;
// The nodes along a side, a multiple of 4. Those on the rim are outside the disc.
var<uniform> side: u32;
var<uniform> centre_x: f32;
var<uniform> centre_y: f32;
var<uniform> radius: f32;
var<uniform> courant_squared: f32;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let width = side / 4u;
    let column = list_index(id) % width;
    let first = 1u + list_index(id) / width * STRIP;
    let x = vec4f(vec4u(4u * column) + vec4u(0, 1, 2, 3)) - centre_x;
    if list_index(id) >= list_length {
        return;
    }
    var below = now[(first - 1u) * width + column];
    var own = now[first * width + column];
    for (var row = first; row < min(first + STRIP, side - 1u); row++) {
        let at = row * width + column;
        let above = now[at + width];
        let beside = vec4f(now[at - 1u].w, own.xyz) + vec4f(own.yzw, now[at + 1u].x);
        let next = 2.0 * own - other[at] + courant_squared * ((beside - 2.0 * own) + (above - own) + (below - own));
        let y = f32(row) - centre_y;
        other[at] = select(vec4f(), next, x * x + y * y < vec4f(radius * radius));
        below = own;
        own = above;
    }
}
