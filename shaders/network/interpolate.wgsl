// Interpolates the grid's features. A thread makes one block: four features of four rows.

var<storage> nodes: array<vec4f>;
var<storage, read_write> outputs: array<mat4x4f>;
var<uniform> quads: u32;

fn interpolated(row: u32, j: u32) -> vec4f {
    let position = lattice_position(row);
    let cell = min(vec4u(position), vec4u(SIDE - 2u));
    var sum = vec4f();
    for (var corner = 0u; corner < (1u << DIMS); corner++) {
        let at = cell + ((vec4u(corner) >> vec4u(0, 1, 2, 3)) & vec4u(1));
        var node = 0u;
        @unroll for (var axis = 0u; axis < DIMS; axis++) {
            node = node * SIDE + at[DIMS - 1u - axis];
        }
        sum += node_weight(vec4f(at), position) * nodes[4u * node + j];
    }
    return sum;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < 4u * quads {
        var rows: mat4x4f;
        @unroll for (var r = 0u; r < 4u; r++) {
            rows[r] = interpolated(id.x / 4u * 4u + r, id.x % 4u);
        }
        outputs[id.x] = transpose(rows);
    }
}
