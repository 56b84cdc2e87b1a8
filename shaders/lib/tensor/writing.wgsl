// A tensor that is written, under the NAME that `src/gpu/tensor.rs` fills in.

fn put_NAME_block(index: u32, block: mat4x4f) {
    @unroll for (var c = 0u; c < 4u; c++) {
        put_NAME(4u * index + c, block[c]);
    }
}
