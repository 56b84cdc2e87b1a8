// From a system's factor to its evidence and, with SOLVE, its field:
//
//   f(x) = level - sum of coefficient_j variogram(x, site_j).

// The generalised residual sum of squares, the log determinant, and the level.
var<storage, read_write> outcomes: array<vec4f>;
var<storage, read_write> coefficients: array<vec4f>;
var<uniform> first_system: u32;
var<uniform> systems: u32;
var<uniform> side: u32;

// Column 0 holds L^-1 values, and column 1 L^-1 ones.
fn right_sides(factor: u32, j: u32) -> mat2x4f {
    let rows = transpose(factors_block(factor + side * side + j));
    return mat2x4f(rows[0], rows[1]);
}

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= systems {
        return;
    }
    let factor = id.x * (side + 1u) * side;
    var cross = 0.0;
    var ones = 0.0;
    var log_determinant = 0.0;
    for (var j = 0u; j < side; j++) {
        let sides = right_sides(factor, j);
        cross += dot(sides[0], sides[1]);
        ones += dot(sides[1], sides[1]);
        let scales = diagonal(factors_block(factor + j * side + j));
        log_determinant += total(log_pivots(scales, prepared_ridge(id.x * side + j)));
    }
    let mean = cross / ones;

    var squares = 0.0;
    var level = mean;
    let own = (first_system + id.x) * side;
    for (var left = side; left > 0u; left--) {
        let j = left - 1u;
        let sides = right_sides(factor, j);
        var rest = sides[0] - mean * sides[1];
        squares += dot(rest, rest);
        if SOLVE {
            for (var i = left; i < side; i++) {
                rest -= coefficients[own + i] * factors_block(factor + i * side + j);
            }
            let solved = substitute_back(rest, factors_block(factor + j * side + j));
            coefficients[own + j] = solved;
            level += dot(solved, prepared_sites(id.x * side + j).anchor);
        }
    }
    outcomes[first_system + id.x] = vec4f(squares, log_determinant + log(ones), level, 0);
}
