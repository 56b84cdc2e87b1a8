// The adjoint of `gather`: the sum of what the four cells round a node left for it.

var<storage> local: array<f32>;
var<uniform> last_node: u32;

fn assemble(node: u32) -> mat4x4f {
    var sum = mat4x4f();
    @unroll for (var l = 0u; l < 6u; l++) {
        @unroll for (var k = 0u; k < 6u; k++) {
            // Positions that are no cell's hold zeros, and so does the last, where wrapping ends.
            let cell = min(node - k / NEAR - l / NEAR * (cells_x + 2u), last_node);
            sum[l % NEAR][k % NEAR] += local[36u * cell + 4u * (k / 2u + l / 2u * 3u) + k % 2u + l % 2u * 2u];
        }
    }
    return sum;
}
