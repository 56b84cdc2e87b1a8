// One block of the Adaptive Vekua Cascade, on the numbers of `lib/numbers.wgsl`.
//
// `block` holds two vectors for each hidden unit of the warp, its inner weights and
// (bias, outer weight of Re z, outer weight of Im z, 0), then (Re w, Im w, 0, 0) for each frequency.

var<storage> block: array<vec4f>;

// The warped coordinate z = re + i im.
struct Latent {
    re: vec4f,
    im: vec4f,
}

fn frequency(k: u32) -> vec2f {
    return block[2u * HIDDEN + k].xy;
}

fn hidden_angle(points: mat4x4f, inner: vec4f, rest: vec4f) -> vec4f {
    return points * inner + constant(rest.x);
}

// Every `step`-th share of the shift of equation 1. All lanes of a subgroup call it together.
fn shift_of(points: mat4x4f, thread: u32, share: u32, step: u32) -> mat2x4f {
    var shift = mat2x4f();
    for (var first = share * TAKING_TURNS; first < HIDDEN; first += step * TAKING_TURNS) {
        let unit = first + thread % TAKING_TURNS;
        let own = mat4x4f(block[2u * unit], block[2u * unit + 1u], vec4f(), vec4f());
        for (var turn = 0u; turn < TAKING_TURNS; turn++) {
            let weights = from_lane(own, turn);
            let hidden = oscillation(hidden_angle(points, weights[0], weights[1])).sin;
            shift[0] += weights[1].y * hidden;
            shift[1] += weights[1].z * hidden;
        }
    }
    return shift;
}

fn warp(points: mat4x4f, shift: mat2x4f) -> Latent {
    return Latent(points[0] + shift[0], points[1] + shift[1]);
}

fn modulus(z: Latent) -> vec4f {
    return root(times(z.re, z.re) + times(z.im, z.im) + constant(1e-20));
}

// Equation 2, for one frequency.
fn basis(z: Latent, omega: vec2f) -> mat4x4f {
    let wave = oscillation(omega.x * z.re + omega.y * z.im);
    let size = modulus(z);
    return mat4x4f(wave.sin, wave.cos, times(size, wave.sin), times(size, wave.cos));
}

// The derivative of `basis` by its phase.
fn basis_by_phase(b: mat4x4f) -> mat4x4f {
    return mat4x4f(b[1], -b[0], b[3], -b[2]);
}
