// The residual r = y - F w and the image s = F u of the duals, for `defect.wgsl` to check.

var<storage> latent: array<Latent>;
var<storage> targets: array<vec4f>;
var<storage> weights: array<vec4f>;
var<storage> duals: array<vec4f>;
var<storage, read_write> misfits: array<mat2x4f>;
var<uniform> rows: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let z = latent[min(id.x, (rows - 1u) / 4u)];
    var sums = mat2x4f();
    for (var first = 0u; first < FREQUENCIES; first += TAKING_TURNS) {
        let k = first + id.x % TAKING_TURNS;
        let own = mat4x4f(vec4f(frequency(k), 0, 0), weights[k], duals[k], vec4f());
        for (var turn = 0u; turn < TAKING_TURNS; turn++) {
            let of_k = from_lane(own, turn);
            sums += basis(z, of_k[0].xy) * mat2x4f(of_k[1], of_k[2]);
        }
    }
    if 4u * id.x >= rows {
        return;
    }
    let real = real_rows(id.x, rows);
    misfits[id.x] = mat2x4f(real * (targets[id.x] - sums[0]), real * sums[1]);
}
