// As many loads as an adapter can do: neighbouring threads read neighbouring blocks, each once.

var<storage> blocks: array<mat4x4f>;
var<storage, read_write> results: array<vec4f>;
var<uniform> rounds: u32;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = list_index(id);
    var sum = mat4x4f();
    for (var round = 0u; round < rounds; round++) {
        let at = (index / LANES * rounds + round) * LANES + index % LANES;
        if FROM_TABLE {
            sum += table_block(at);
        } else {
            sum += blocks[at];
        }
    }
    results[index] = sum * vec4f(1);
}
