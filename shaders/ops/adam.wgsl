// One step of Adam (Kingma and Ba) with its usual constants. It clears the gradient's SHARES.

struct Moments {
    mean: vec4f,
    square: vec4f,
    // 1 - beta^t for the two moments. Each thread keeps its own, so a step needs no counter.
    filled: vec4f,
}

var<storage, read_write> parameters: array<vec4f>;
var<storage, read_write> gradient: array<vec4f>;
var<storage, read_write> moments: array<Moments>;
var<storage> rate: f32;
var<uniform> count: u32;

const FORGET = vec4f(0.1, 0.001, 0, 0);

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= count {
        return;
    }
    var slope = vec4f();
    @unroll for (var share = 0u; share < SHARES; share++) {
        slope += gradient[share * count + id.x];
        gradient[share * count + id.x] = vec4f();
    }
    var m = moments[id.x];
    m.mean += FORGET.x * (slope - m.mean);
    m.square += FORGET.y * (slope * slope - m.square);
    m.filled += FORGET * (1.0 - m.filled);
    parameters[id.x] -= rate * (m.mean / m.filled.x) / (sqrt(m.square / m.filled.y) + 1e-8);
    moments[id.x] = m;
}
