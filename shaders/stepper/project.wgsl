// Projects an expression on each whole cell's polynomials: the adjoint of synthesis, from Gauss
// points, with the functions dual to the basis.

// An element, and its cell's column and row.
var<storage> items: array<vec4u>;
// For each point along an axis: its weight times the six dual functions, and then its position.
var<storage> duals: array<mat4x2f>;
var<storage, read_write> local: array<vec4f>;
var<uniform> points: u32;
var<uniform> first_slot: u32;
var<uniform> cell_width: f32;
var<uniform> cell_height: f32;

fn dual(point: mat4x2f) -> Line {
    return Line(point[0], point[1], point[2]);
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = list_index(id);
    if index >= list_length {
        return;
    }
    let item = items[index];
    let time = now();
    var cell = Cell();
    for (var row = 0u; row < points; row += ROWS) {
        // Loads are dear, so several rows share each column's.
        var heights: array<f32, ROWS>;
        var lines: array<Line, ROWS>;
        @unroll for (var j = 0u; j < ROWS; j++) {
            heights[j] = (f32(item.z) + duals[row + j][3].x) * cell_height;
            lines[j] = Line();
        }
        for (var column = 0u; column < points; column++) {
            let across = duals[column];
            let x = (f32(item.y) + across[3].x) * cell_width;
            @unroll for (var j = 0u; j < ROWS; j++) {
                lines[j] += formula(0u, vec3f(x, heights[j], time)) * dual(across);
            }
        }
        @unroll for (var j = 0u; j < ROWS; j++) {
            add_line(&cell, lines[j], dual(duals[row + j]));
        }
    }
    @unroll for (var site = 0u; site < 9u; site++) {
        local[first_slot + 9u * item.x + site] = cell[site];
    }
}
