// C = A B in 4 x 4 blocks. The caller supplies the operands and takes the result:
//
//   fn left(i: u32, k: u32) -> mat4x4f
//   fn right(k: u32, j: u32) -> mat4x4f
//   fn emit(i: u32, j: u32, split: u32, block: mat4x4f)
//
// Loaders are called only within the matrices.

var<uniform> product_height: u32;
var<uniform> product_width: u32;
var<uniform> product_depth: u32;

fn emit_inside(i: u32, j: u32, split: u32, block: mat4x4f) {
    if i < product_height && j < product_width && (!LOWER_HALF_ONLY || j <= i) {
        emit(i, j, split, block);
    }
}
