// A tensor that is read, under the NAME that `src/gpu/tensor.rs` fills in.

fn NAME_block(index: u32) -> mat4x4f {
    return mat4x4f(NAME_at(4u * index), NAME_at(4u * index + 1u), NAME_at(4u * index + 2u), NAME_at(4u * index + 3u));
}
