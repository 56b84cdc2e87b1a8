// As many multiplications and additions as an adapter can do: CHAINS that wait for no memory.

var<storage, read_write> results: array<vec4f>;
var<uniform> rounds: u32;
var<uniform> factor: f32;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = list_index(id);
    var sums: array<vec4f, CHAINS>;
    @unroll for (var chain = 0u; chain < CHAINS; chain++) {
        sums[chain] = vec4f(1, 2, 3, 4) * f32(index + chain);
    }
    for (var round = 0u; round < rounds; round++) {
        @unroll for (var step = 0u; step < STEPS; step++) {
            @unroll for (var chain = 0u; chain < CHAINS; chain++) {
                sums[chain] = sums[chain] * factor + sums[(chain + 1u) % CHAINS];
            }
        }
    }
    @unroll for (var chain = 1u; chain < CHAINS; chain++) {
        sums[0] += sums[chain];
    }
    results[index] = sums[0];
}
