// The end of a layer's backward product: turns the slopes of the activation before it into the
// loss's derivatives by that layer's sums.

var<storage, read_write> slopes: array<mat4x4f>;

fn emit(i: u32, j: u32, split: u32, block: mat4x4f) {
    let slope = slopes[i * product_width + j];
    slopes[i * product_width + j] =
        mat4x4f(slope[0] * block[0], slope[1] * block[1], slope[2] * block[2], slope[3] * block[3]);
}
