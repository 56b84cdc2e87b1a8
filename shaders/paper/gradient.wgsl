// Shares of the gradient of the block's parameters, from the adjoints of `row_adjoint.wgsl`.
// A thread takes four hidden units or four frequencies over every `slices`-th quad.

var<storage> points: array<mat4x4f>;
var<storage> latent: array<Latent>;
var<storage> adjoints: array<mat4x4f>;
var<storage> weights: array<vec4f>;
var<storage> duals: array<vec4f>;
var<storage, read_write> shares: array<vec4f>;
var<uniform> quads: u32;
var<uniform> slices: u32;

const SHARE = 2u * HIDDEN + FREQUENCIES;

fn warp_gradient(slice: u32, first: u32) {
    var units: array<vec4f, 8>;
    var sums: array<vec4f, 8>;
    @unroll for (var at = 0u; at < 8u; at++) {
        units[at] = block[2u * first + at];
    }
    for (var quad = slice; quad < quads; quad += slices) {
        let x = points[quad];
        let by = Latent(adjoints[quad][2], adjoints[quad][3]);
        @unroll for (var unit = 0u; unit < 4u; unit++) {
            let rest = units[2u * unit + 1u];
            let hidden = sin_cos(hidden_angle(x, units[2u * unit], rest));
            let by_angle = hidden.cos * (rest.y * by.re + rest.z * by.im);
            sums[2u * unit] += by_angle * x;
            sums[2u * unit + 1u] += vec4f(total(by_angle), dot(hidden.sin, by.re), dot(hidden.sin, by.im), 0);
        }
    }
    @unroll for (var at = 0u; at < 8u; at++) {
        shares[slice * SHARE + 2u * first + at] = sums[at];
    }
}

fn frequency_gradient(slice: u32, first: u32) {
    var omegas: array<vec2f, 4>;
    var coefficients: array<mat2x4f, 4>;
    var sums: array<vec2f, 4>;
    @unroll for (var k = 0u; k < 4u; k++) {
        omegas[k] = frequency(first + k);
        coefficients[k] = mat2x4f(weights[first + k], duals[first + k]);
    }
    for (var quad = slice; quad < quads; quad += slices) {
        let z = latent[quad];
        let p = adjoints[quad][0];
        let q = adjoints[quad][1];
        @unroll for (var k = 0u; k < 4u; k++) {
            let turned = basis_by_phase(basis(z, omegas[k])) * coefficients[k];
            let by_phase = p * turned[0] + q * turned[1];
            sums[k] += vec2f(dot(by_phase, z.re), dot(by_phase, z.im));
        }
    }
    @unroll for (var k = 0u; k < 4u; k++) {
        shares[slice * SHARE + 2u * HIDDEN + first + k] = vec4f(sums[k], 0, 0);
    }
}

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if 4u * id.y < HIDDEN {
        warp_gradient(id.x, 4u * id.y);
    } else {
        frequency_gradient(id.x, 4u * id.y - HIDDEN);
    }
}
