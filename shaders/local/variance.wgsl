// The kriging variance at four places, in units of the patch's amplitude. Their covariances with
// the members are one more row of blocks under the patch's Cholesky factor.

var<storage> patches: array<Patch>;
var<storage> queries: array<Places>;
var<storage> query_patches: array<u32>;
var<storage, read_write> results: array<vec4f>;
var<uniform> first_query: u32;
var<uniform> query_count: u32;
var<uniform> first_system: u32;
var<uniform> side: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= query_count {
        return;
    }
    let query = first_query + id.x;
    let own = patches[query_patches[query]];
    let system = query_patches[query] - first_system;
    let factor = system * (side + 1u) * side;
    let v = variogram_of(own.setting);
    let here = sites_at(v, warped(own.setting.metric, queries[query]), own.reach);

    var unexplained = 2.0 * here.anchor;
    var mean_share = vec4f(1);
    var ones = 0.0;
    for (var j = 0u; j < side; j++) {
        var block = covariance(v, here, prepared_sites(system * side + j));
        for (var k = 0u; k < j; k++) {
            block -= rows_block(id.x * side + k) * transpose(factors_block(factor + j * side + k));
        }
        block = divide(block, factors_block(factor + j * side + j));
        put_rows_block(id.x * side + j, block);
        let whitened_ones = transpose(factors_block(factor + side * side + j))[1];
        unexplained -= block[0] * block[0] + block[1] * block[1] + block[2] * block[2] + block[3] * block[3];
        mean_share -= block * whitened_ones;
        ones += dot(whitened_ones, whitened_ones);
    }
    // The floor is what rounding leaves of the subtraction.
    results[query] = max(unexplained + mean_share * mean_share / ones, 2e-7 * here.anchor);
}
