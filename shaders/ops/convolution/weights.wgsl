// A convolution's adjoint in its weights: the input under each tap, times the output's slopes.

var<storage> output_slopes: array<vec4f>;

fn left(i: u32, k: u32) -> mat4x4f {
    return under_tap(k, i, false);
}

fn right(k: u32, j: u32) -> mat4x4f {
    var block: mat4x4f;
    @unroll for (var c = 0u; c < 4u; c++) {
        block[c] = output_slopes[(4u * k + c) * RESULTS + j];
    }
    return transpose(block);
}
