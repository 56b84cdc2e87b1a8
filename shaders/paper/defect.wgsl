// Shares of what the normal equations still lack: F^T r - ridge w, then w - F^T s - ridge u.
// A thread takes four frequencies over every `slices`-th quad.

var<storage> latent: array<Latent>;
var<storage> misfits: array<mat2x4f>;
var<storage> weights: array<vec4f>;
var<storage> duals: array<vec4f>;
var<storage, read_write> shares: array<vec4f>;
var<uniform> quads: u32;
var<uniform> slices: u32;
var<uniform> chunk: u32;
var<uniform> ridge: f32;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let first = 4u * id.y;
    let omegas = array(frequency(first), frequency(first + 1u), frequency(first + 2u), frequency(first + 3u));
    var sums = array<mat2x4f, 4>();
    for (var quad = id.x; quad < quads; quad += slices) {
        let z = latent[quad];
        let misfit = misfits[quad];
        @unroll for (var k = 0u; k < 4u; k++) {
            sums[k] += transpose(basis(z, omegas[k])) * misfit;
        }
    }
    let once = f32(chunk == 0u && id.x == 0u);
    @unroll for (var k = 0u; k < 4u; k++) {
        let w = once * weights[first + k];
        let at = 2u * FREQUENCIES * id.x + first + k;
        shares[at] = sums[k][0] - ridge * w;
        shares[at + FREQUENCIES] = w - sums[k][1] - once * ridge * duals[first + k];
    }
}
