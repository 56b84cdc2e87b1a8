// Expressions at listed points, four at a time.

struct Quad {
    x: vec4f,
    y: vec4f,
    which: vec4f,
}

var<storage> quads: array<Quad>;
var<storage, read_write> samples: array<vec4f>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = list_index(id);
    if index >= list_length {
        return;
    }
    let quad = quads[index];
    let time = now();
    var values = vec4f();
    for (var point = 0u; point < 4u; point++) {
        values[point] = formula(u32(quad.which.x), vec3f(quad.x[point], quad.y[point], time));
    }
    samples[index] = values;
}
