// The left operand is the caller's features with sqrt(ridge) I below them: least squares on those
// rows is ridge regression on the features.

var<uniform> feature_quads: u32;
var<uniform> ridge_root: f32;

fn ridged(features: mat4x4f, i: u32, k: u32) -> mat4x4f {
    return only_if(i < feature_quads, features) + IDENTITY * select(0.0, ridge_root, i == feature_quads + k);
}

fn left(i: u32, k: u32) -> mat4x4f {
    return ridged(feature(feature_rows(min(i, feature_quads - 1u)), feature_columns(k)), i, k);
}
