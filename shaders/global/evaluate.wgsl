// Adds the waves to `values`.

var<storage> points: array<mat4x4f>;
var<storage, read_write> values: array<vec4f>;
var<uniform> quads: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= quads {
        return;
    }
    let x = points[id.x];
    var sum = vec4f();
    for (var index = 0u; index < wave_count; index++) {
        let parts = parts_of(waves[index], x);
        sum += times(parts.amplitude, parts.carrier.cos);
    }
    values[id.x] += sum;
}
