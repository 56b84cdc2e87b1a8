// Adds each row's sum of squares to `values`.

var<storage, read_write> values: array<vec4f>;
var<uniform> quads: u32;
var<uniform> width: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= quads {
        return;
    }
    let at = feature_rows(id.x);
    var sum = vec4f();
    for (var j = 0u; j < width; j++) {
        let b = feature(at, feature_columns(j));
        sum += b[0] * b[0] + b[1] * b[1] + b[2] * b[2] + b[3] * b[3];
    }
    values[id.x] += sum;
}
