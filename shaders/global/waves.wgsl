// A sum of warped waves, each A(x) exp(D(x)) cos(P(x)). A, D and P are sparse sums of products of
// Chebyshev polynomials, in the coordinates and in a ring's radius. A ring adds its radius to P.

const AMPLITUDE = 0u;
const DECAY = 1u;
const PHASE = 2u;
// A ring's centre and scale along the axis in `powers`. They are terms only of the Jacobian.
const CENTRE = 3u;
const SCALE = 4u;

struct Term {
    coefficient: f32,
    role: u32,
    // Four bits for each axis's degree, then four for the radius's.
    powers: u32,
    unused: u32,
}

struct Wave {
    centre: vec4f,
    // Radians for each unit of distance from the centre, along each axis; zeros if it is no ring.
    scale: vec4f,
    // Map log(1 + radius) to [-1, 1].
    radial_offset: f32,
    radial_scale: f32,
    first_term: u32,
    end_term: u32,
}

var<storage> waves: array<Wave>;
var<storage> terms: array<Term>;
var<uniform> wave_count: u32;

// A number for each axis, then one for the radius.
alias Variables = array<vec4f, 5>;

struct Parts {
    // The variables of P, and those of A and D.
    free: Variables,
    held: Variables,
    radius: vec4f,
    amplitude: vec4f,
    // exp(D) sin(P) and exp(D) cos(P).
    carrier: SinCos,
}

// x on [-1, 1], and levelling off at 1.2, so that no polynomial grows without end.
fn held(x: vec4f) -> vec4f {
    let at = plain(x);
    let t = clamp((abs(at) - 1.0) * 2.5, vec4f(), vec4f(1));
    let level = clamp(at, vec4f(-1), vec4f(1)) + sign(at) * 0.4 * t * (1.0 - t * t * (1.0 - 0.5 * t));
    return chain(x, level, 1.0 - t * t * (3.0 - 2.0 * t), sign(at) * 15.0 * t * (t - 1.0));
}

fn chebyshev(x: vec4f, degree: u32) -> vec4f {
    var lower = x;
    var upper = constant(1);
    for (var step = 0u; step < degree; step++) {
        let next = 2.0 * times(x, upper) - lower;
        lower = upper;
        upper = next;
    }
    return upper;
}

fn polynomial(parts: Parts, term: Term) -> vec4f {
    var product = constant(1);
    @unroll for (var axis = 0u; axis < 5u; axis++) {
        if axis < DIMS || axis == 4u {
            let x = select(parts.held[axis], parts.free[axis], term.role == PHASE);
            product = times(product, chebyshev(x, (term.powers >> (4u * axis)) & 15u));
        }
    }
    return product;
}

fn parts_of(wave: Wave, x: mat4x4f) -> Parts {
    var parts = Parts();
    // The constant rounds off the cone at a ring's centre.
    var squares = constant(1e-4);
    @unroll for (var axis = 0u; axis < DIMS; axis++) {
        parts.free[axis] = x[axis];
        parts.held[axis] = held(x[axis]);
        let offset = wave.scale[axis] * (x[axis] - constant(wave.centre[axis]));
        squares += times(offset, offset);
    }
    parts.radius = root(squares);
    let inverse = 1.0 / (1.0 + plain(parts.radius));
    let logarithm = chain(parts.radius, log_one_plus(plain(parts.radius)), inverse, -inverse * inverse);
    parts.held[4] = held(wave.radial_scale * logarithm + constant(wave.radial_offset));
    parts.free[4] = parts.held[4];

    var decay = vec4f();
    var phase = select(vec4f(), parts.radius, wave.radial_scale != 0.0);
    for (var index = wave.first_term; index < wave.end_term; index++) {
        let term = terms[index];
        let value = term.coefficient * polynomial(parts, term);
        parts.amplitude += select(vec4f(), value, term.role == AMPLITUDE);
        decay += select(vec4f(), value, term.role == DECAY);
        phase += select(vec4f(), value, term.role == PHASE);
    }
    // Halving keeps a small envelope's digits.
    let half_envelope = 1.0 + exp_minus_one(0.5 * min(plain(decay), vec4f(20)));
    let size = half_envelope * half_envelope;
    let envelope = chain(decay, size, size, size);
    let turn = oscillation(phase);
    parts.carrier = SinCos(times(envelope, turn.sin), times(envelope, turn.cos));
    return parts;
}
