// The residual r = y - F w and the image s = F u of the duals, for `defect.wgsl` to check.

var<storage> latent: array<Latent>;
var<storage> targets: array<vec4f>;
var<storage> weights: array<vec4f>;
var<storage> duals: array<vec4f>;
var<storage, read_write> misfits: array<mat2x4f>;
var<uniform> rows: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if 4u * id.x >= rows {
        return;
    }
    let z = latent[id.x];
    var sums = mat2x4f();
    for (var k = 0u; k < FREQUENCIES; k++) {
        sums += basis(z, frequency(k)) * mat2x4f(weights[k], duals[k]);
    }
    let real = real_rows(id.x, rows);
    misfits[id.x] = mat2x4f(real * (targets[id.x] - sums[0]), real * sums[1]);
}
