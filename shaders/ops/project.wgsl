// Shares of F^T y. A thread sums four columns over every `slices`-th quad.

var<storage> targets: array<vec4f>;
var<storage, read_write> shares: array<vec4f>;
var<uniform> quads: u32;
var<uniform> width: u32;
var<uniform> slices: u32;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let columns = feature_columns(id.y);
    var sum = vec4f();
    for (var quad = id.x; quad < quads; quad += slices) {
        sum += targets[quad] * feature(feature_rows(quad), columns);
    }
    shares[id.x * width + id.y] = sum;
}
