// Matrices are stored as 4 x 4 blocks, row of blocks after row of blocks, and padded with zeros.
// Within a block `b[c]` is column c. Four rows of data make a "quad".

const IDENTITY = mat4x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);

fn total(v: vec4f) -> f32 {
    return (v.x + v.y) + (v.z + v.w);
}

fn diagonal(b: mat4x4f) -> vec4f {
    return vec4f(b[0].x, b[1].y, b[2].z, b[3].w);
}

fn entrywise(a: mat4x4f, b: mat4x4f) -> mat4x4f {
    return mat4x4f(a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]);
}

// The block, or zeros. Unlike a product with 0, this also drops what is not finite.
fn only_if(keep: bool, b: mat4x4f) -> mat4x4f {
    let zero = vec4f();
    return mat4x4f(
        select(zero, b[0], keep), select(zero, b[1], keep),
        select(zero, b[2], keep), select(zero, b[3], keep),
    );
}

// 1 for each row of a quad that is among the first `count`, and 0 for padding.
fn real_rows(quad: u32, count: u32) -> vec4f {
    return vec4f(vec4u(4u * quad) + vec4u(0, 1, 2, 3) < vec4u(count));
}

// A whole quotient, for `index` up to 2^20. A software adapter divides integers lane by lane.
fn quotient(index: u32, divisor: u32) -> u32 {
    return u32(i32((f32(i32(index)) + 0.5) * (1.0 / f32(i32(divisor)))));
}
