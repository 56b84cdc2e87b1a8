// The Cholesky factor of one diagonal block.

struct Pivots {
    // L^-T, which is upper triangular.
    inverse: mat4x4f,
    // 1 / L[c][c], or 0 where the pivot failed. Such a column is left out of the factor.
    scales: vec4f,
}

// A pivot fails unless it exceeds its entry of `least`.
fn factor_block(block: mat4x4f, least: vec4f) -> Pivots {
    var rest = block;
    var pivots = Pivots(IDENTITY, vec4f());
    @unroll for (var c = 0u; c < 4u; c++) {
        @unroll for (var earlier = 0u; earlier < c; earlier++) {
            let entry = rest[earlier][c];
            rest[c] -= rest[earlier] * entry;
            pivots.inverse[c] -= pivots.inverse[earlier] * entry;
        }
        let sound = rest[c][c] > max(least[c], 0.0);
        pivots.scales[c] = select(0.0, inverseSqrt(rest[c][c]), sound);
        rest[c] *= pivots.scales[c];
        pivots.inverse[c] *= pivots.scales[c];
    }
    return pivots;
}
