// A field and its derivatives at points: the value, the slopes along x and y, and the Laplacian.

// Points of one element, which share its coefficients.
struct Run {
    element: u32,
    first: u32,
    end: u32,
}

struct Point {
    jet: u32,
    x: f32,
    y: f32,
}

var<storage> runs: array<Run>;
var<storage> points: array<Point>;
var<storage, read_write> jets: array<vec4f>;
// One over a cell's sides.
var<uniform> per_x: f32;
var<uniform> per_y: f32;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = list_index(id);
    if index >= list_length {
        return;
    }
    let run = runs[index];
    let whole = gather(run.element);
    let cell = lowered(whole, whole[0].x);
    for (var at = run.first; at < run.end; at++) {
        let point = points[at];
        let level = line_of(cell, shapes(point.y));
        let across = shapes(point.x);
        let xx = point_of(level, curvatures(point.x));
        let yy = point_of(line_of(cell, curvatures(point.y)), across);
        jets[point.jet] = vec4f(
            whole[0].x + point_of(level, across),
            per_x * point_of(level, slopes(point.x)),
            per_y * point_of(line_of(cell, slopes(point.y)), across),
            per_x * per_x * xx + per_y * per_y * yy,
        );
    }
}
