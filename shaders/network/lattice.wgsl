// A dense grid of 16 features on [-1, 1]^DIMS with SIDE nodes an axis, the first axis fastest.

var<storage> points: array<mat4x4f>;

fn lattice_position(row: u32) -> vec4f {
    let x = transpose(points[row / 4u]);
    return (clamp(x[row % 4u], vec4f(-1), vec4f(1)) + 1.0) * (0.5 * f32(SIDE - 1u));
}

fn node_position(node: u32) -> vec4f {
    return vec4f((vec4u(node) / vec4u(1, SIDE, SIDE * SIDE, SIDE * SIDE * SIDE)) % SIDE);
}

// The multilinear weight of a node at a position.
fn node_weight(node: vec4f, position: vec4f) -> f32 {
    let tent = max(1.0 - abs(position - node), vec4f());
    var weight = 1.0;
    @unroll for (var axis = 0u; axis < DIMS; axis++) {
        weight *= tent[axis];
    }
    return weight;
}
