// Synthesis within one cell, and its adjoint. The basis is that of `src/stepper/basis`.
//
// A cell is 3 x 3 sites, row after row. A site holds the products of two functions of x and two of
// y, with x running fastest. Reading each cell's sites is a transposed convolution of stride two.

alias Cell = array<vec4f, 9>;
// Six numbers along an axis: the near end's value and slope, two bubbles, and the far end's.
alias Line = mat3x2f;

// Each site's first coefficient in the constant 1.
const ONE = array(1.0, 1.3125, 1.0, 1.3125, 1.72265625, 1.3125, 1.0, 1.3125, 1.0);

// The basis from Hermite's cubics and the plain bubbles, or the same derivative of them all.
fn orthogonal(near: vec2f, bubbles: vec2f, far: vec2f) -> Line {
    let even = bubbles.x * vec2f(10.5, 2.25);
    let odd = bubbles.y * vec2f(22.0, 2.75);
    return Line(near - even + odd, bubbles * vec2f(16, 64), far - (even + odd) * vec2f(1, -1));
}

fn shapes(s: f32) -> Line {
    let both = s * (1.0 - s);
    let rise = s * s * (3.0 - 2.0 * s);
    let bubbles = both * both * vec2f(1, 2.0 * s - 1.0);
    return orthogonal(vec2f(1.0 - rise, both * (1.0 - s)), bubbles, vec2f(rise, -both * s));
}

fn slopes(s: f32) -> Line {
    let both = s * (1.0 - s);
    let bubbles = both * vec2f(2.0 - 4.0 * s, 10.0 * both - 2.0);
    return orthogonal(vec2f(-6.0 * both, 1.0 - s - 3.0 * both), bubbles, vec2f(6.0 * both, s - 3.0 * both));
}

fn curvatures(s: f32) -> Line {
    let both = s * (1.0 - s);
    let z = 2.0 * s - 1.0;
    let bubbles = vec2f(2.0 - 12.0 * both, z * (2.0 - 20.0 * both));
    return orthogonal(vec2f(6.0 * z, 3.0 * z - 1.0), bubbles, vec2f(-6.0 * z, 3.0 * z + 1.0));
}

// The field along a horizontal line, at whose height the functions of y are `up`.
fn line_of(cell: Cell, up: Line) -> Line {
    var line = Line();
    @unroll for (var site = 0u; site < 9u; site++) {
        line[site % 3u] += cell[site].xy * up[site / 3u].x + cell[site].zw * up[site / 3u].y;
    }
    return line;
}

// The adjoint of `line_of`.
fn add_line(cell: ptr<function, Cell>, line: Line, up: Line) {
    @unroll for (var site = 0u; site < 9u; site++) {
        (*cell)[site] += vec4f(line[site % 3u] * up[site / 3u].x, line[site % 3u] * up[site / 3u].y);
    }
}

fn point_of(line: Line, across: Line) -> f32 {
    return dot(line[0], across[0]) + dot(line[1], across[1]) + dot(line[2], across[2]);
}

// The field less a constant. Derivatives of what is left lose no digits to a large mean.
fn lowered(cell: Cell, by: f32) -> Cell {
    var less = cell;
    @unroll for (var site = 0u; site < 9u; site++) {
        less[site].x -= by * ONE[site];
    }
    return less;
}
