// x = W_0 .. W_last W_last^T .. W_first^T b with the inverse factors of `cholesky/factors.wgsl`, a
// workgroup for each b. A `first` above 0 means that b has passed the earlier ones already.

var<storage> factors: array<mat4x4f>;
var<storage> right_sides: array<vec4f>;
var<storage, read_write> solutions: array<vec4f>;
var<uniform> side: u32;
var<uniform> stages: u32;
var<uniform> first: u32;
var<uniform> last: u32;
var<uniform> right_offset: u32;

var<workgroup> vector: array<vec4f, THREADS>;

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let i = min(thread, side - 1u);
    let at = (group.x * groups.y + group.y) * side + i;
    var x = right_sides[right_offset + at];
    for (var step = first; step <= 2u * last + 1u; step++) {
        vector[thread] = x;
        workgroupBarrier();
        let factor = (group.x * stages + min(step, 2u * last + 1u - step)) * side * side;
        x = vec4f();
        if step <= last {
            for (var k = 0u; k <= i; k++) {
                x += vector[k] * factors[factor + k * side + i];
            }
        } else {
            for (var k = i; k < side; k++) {
                x += factors[factor + i * side + k] * vector[k];
            }
        }
        workgroupBarrier();
    }
    if thread < side {
        solutions[at] = x;
    }
}
