// Takes a result that was not split straight to its total.

fn emit(i: u32, j: u32, split: u32, block: mat4x4f) {
    @unroll for (var c = 0u; c < 4u; c++) {
        put_total(4u * (i * product_width + j) + c, block[c]);
    }
}
