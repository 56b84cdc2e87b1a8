// One level of a batch of domains: where its nodes and points lie, and its functions.
//
// A node holds a `mat4x4f`, with the functions of x down each column. A cell has the position of its
// bottom left node, and 8 x 8 Gauss points in 2 x 2 such blocks. Four points in a row are a quad.
// Generated code defines GAUSS, GAUSS_WEIGHTS and POWERS; see `src/stepper/neural/spline.rs`.
//
// A stage finds the least of an energy: the squared derivatives of order ORDER, weighted by
// 1 + penalty * occupancy, and `stiffness` times those of the next order, less the loads' work.
// The former are PARTS in number, and the latter TERMS.

struct Problem {
    stiffness: f32,
    penalty: f32,
    // A cell's width. Its area is 1.
    stretch: f32,
    // How many of a node's first functions the left, right, bottom and top sides hold.
    held: vec4u,
}

var<uniform> cells_x: u32;
var<uniform> cells_y: u32;
var<uniform> domains: u32;

fn cells() -> vec2u {
    return vec2u(cells_x, cells_y);
}

fn node_at(place: vec3u) -> u32 {
    return position_of(place, cells() + 1u);
}

// Training stacks the batches of several passes, which share what was surveyed for the first.
fn surveyed(place: vec3u) -> vec3u {
    return vec3u(place.xy, place.z % domains);
}

fn quad_at(cell: vec3u, half: u32, row: u32) -> u32 {
    let block = vec3u(2u * cell.x + half, 2u * cell.y + row / 4u, cell.z);
    return 4u * position_of(block, 2u * cells()) + row % 4u;
}

fn of_row(numbers: mat2x4f, row: u32) -> f32 {
    return dot(select(numbers[0], numbers[1], row >= 4u), vec4f(vec4u(row % 4u) == vec4u(0, 1, 2, 3)));
}

// A derivative of a cell's six functions along an axis.
fn spline(s: f32, derivative: u32) -> Line {
    var sum = Line();
    @unroll for (var i = 0u; i < 6u; i++) {
        let power = f32(5u - i);
        if 5u - i >= derivative {
            sum = sum * (s - 0.5) + POWERS[5u - i] * select(1.0, power * select(1.0, power - 1.0, derivative > 1u), derivative > 0u);
        }
    }
    return sum;
}

// What a cell's shape does to a derivative of this order, of which `up` are along y.
fn stretched(stretch: f32, order: u32, up: u32) -> f32 {
    let factor = select(1.0 / stretch, stretch, 2u * up > order);
    return select(select(factor, factor * factor, order == 2u), 1.0, 2u * up == order);
}

// Its weight in the stiffness: the mixed derivative counts twice.
fn stiffness_of(problem: Problem, up: u32) -> f32 {
    let factor = stretched(problem.stretch, PARTS, up);
    return problem.stiffness * factor * factor * select(1.0, 2.0, 2u * up == PARTS);
}

// How many of a node's first functions are held, along x and y.
fn held_at(problem: Problem, node: vec2u) -> vec2u {
    return select(vec2u(), problem.held.xz, node == vec2u()) + select(vec2u(), problem.held.yw, node == cells());
}

fn inner(a: mat4x4f, b: mat4x4f) -> f32 {
    return total(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]);
}

fn outer(x: vec4f, y: vec4f) -> mat4x4f {
    return mat4x4f(x * y.x, x * y.y, x * y.z, x * y.w);
}
