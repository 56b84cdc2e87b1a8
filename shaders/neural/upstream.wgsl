// An earlier flow where the stream comes from. A cell's points come from close together: the 3 x 3
// cells round their middle. Where LOADS_ARE_SLOW, those are loaded once for them all.

struct Window {
    first: vec2f,
    corner: u32,
    nodes: array<mat4x4f, 16>,
}

// Where a point was `age` steps ago, if it had the velocity of these slopes.
fn foot_of(point: vec2f, slopes: vec2f, age: u32, stretch: f32) -> vec2f {
    return point - f32(age) * vec2f(slopes.y / stretch, -slopes.x * stretch);
}

fn window_round(foot: vec2f, domain: u32, slot: u32) -> Window {
    var window: Window;
    let first = min(vec2u(max(foot - 1.0, vec2f())), cells() - 3u);
    window.corner = slot * slot_length + node_at(vec3u(first, domain));
    window.first = vec2f(first);
    if LOADS_ARE_SLOW {
        @unroll for (var node = 0u; node < 16u; node++) {
            window.nodes[node] = field[window.corner + node / 4u * (cells_x + 2u) + node % 4u];
        }
    }
    return window;
}

// What comes from beyond the window, or the domain, is taken from its edge.
fn slopes_in(window: Window, foot: vec2f, stretch: f32) -> vec2f {
    let at = clamp(foot - window.first, vec2f(), vec2f(3));
    let cell = min(floor(at), vec2f(2));
    if !LOADS_ARE_SLOW {
        return sample_of(cell_from(window.corner + u32(cell.y) * (cells_x + 2u) + u32(cell.x)), at - cell, stretch);
    }
    var rows: array<mat4x4f, 8>;
    @unroll for (var node = 0u; node < 8u; node++) {
        rows[node] = one_of(cell.y, window.nodes[node], window.nodes[node + 4u], window.nodes[node + 8u]);
    }
    var nodes: array<mat4x4f, 4>;
    @unroll for (var node = 0u; node < 4u; node++) {
        let first = node / 2u * 4u + node % 2u;
        nodes[node] = one_of(cell.x, rows[first], rows[first + 1u], rows[first + 2u]);
    }
    return sample_of(cell_of(nodes), at - cell, stretch);
}

fn one_of(index: f32, a: mat4x4f, b: mat4x4f, c: mat4x4f) -> mat4x4f {
    var chosen: mat4x4f;
    @unroll for (var column = 0u; column < 4u; column++) {
        chosen[column] = select(select(a[column], b[column], index == 1.0), c[column], index == 2.0);
    }
    return chosen;
}
