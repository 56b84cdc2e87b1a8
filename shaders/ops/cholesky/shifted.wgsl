// The entries of stored matrices, with a shift of the diagonal.

var<storage> matrices: array<mat4x4f>;
var<uniform> fixed_shift: f32;
var<uniform> trace_shift: f32;

var<private> matrix_start: u32;
var<private> shift: f32;

fn begin(system: u32) {
    matrix_start = system * side * side;
    var trace = 0.0;
    for (var j = 0u; j < side; j++) {
        trace += total(diagonal(matrices[matrix_start + j * side + j]));
    }
    shift = fixed_shift + trace_shift * trace;
}

fn entry(i: u32, j: u32) -> mat4x4f {
    return matrices[matrix_start + i * side + j] + IDENTITY * select(0.0, shift, i == j);
}
