// x = W_0 .. W_last W_last^T .. W_first^T b with the inverse factors of `cholesky/factors.wgsl`, a
// workgroup for each b and a team for each row.
// A `first` above 0 means that b has passed the earlier ones already.

var<storage> right_sides: array<vec4f>;
var<storage, read_write> solutions: array<vec4f>;
var<uniform> side: u32;
var<uniform> stages: u32;
var<uniform> first: u32;
var<uniform> last: u32;
var<uniform> right_offset: u32;
var<uniform> sides_each: u32;

var<workgroup> vector: array<vec4f, ROWS>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let item = join_team(id);
    let row = item % ROWS;
    let i = min(row, side - 1u);
    let at = item / ROWS * side + i;
    var x = right_sides[right_offset + at];
    for (var step = first; step <= 2u * last + 1u; step++) {
        if leads {
            vector[row] = x;
        }
        workgroupBarrier();
        let factor = (item / ROWS / sides_each * stages + min(step, 2u * last + 1u - step)) * side * side;
        x = vec4f();
        if step <= last {
            for (var k = rank; k <= i && row < side; k += team_size) {
                x += vector[k] * factors_block(factor + k * side + i);
            }
        } else {
            for (var k = i + rank; k < side; k += team_size) {
                x += factors_block(factor + i * side + k) * vector[k];
            }
        }
        workgroupBarrier();
        x = team_vector(x);
    }
    if leads && row < side {
        solutions[at] = x;
    }
}
