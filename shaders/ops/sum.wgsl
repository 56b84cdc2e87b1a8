// Adds up shares of a vector in a fixed order, so that runs repeat exactly.

var<storage> shares: array<vec4f>;
var<storage, read_write> sums: array<vec4f>;
var<uniform> share_count: u32;
var<uniform> share_length: u32;
var<uniform> offset: u32;
var<uniform> accumulate: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= share_length {
        return;
    }
    var sum = vec4f();
    for (var share = 0u; share < share_count; share++) {
        sum += shares[share * share_length + id.x];
    }
    if accumulate != 0u {
        sum += sums[offset + id.x];
    }
    sums[offset + id.x] = sum;
}
