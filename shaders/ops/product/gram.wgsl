// The operands of F^T F, for features that the caller defines as `stored_features.wgsl` does.

fn left(i: u32, k: u32) -> mat4x4f {
    return transpose(feature(feature_rows(k), feature_columns(i)));
}

fn right(k: u32, j: u32) -> mat4x4f {
    return feature(feature_rows(k), feature_columns(j));
}
