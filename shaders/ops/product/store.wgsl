// Stores the result, each split's share as a matrix of its own.

var<storage, read_write> result: array<mat4x4f>;

fn emit(i: u32, j: u32, split: u32, block: mat4x4f) {
    result[(split * product_height + i) * product_width + j] = block;
}
