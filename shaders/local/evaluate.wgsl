// A patch's field, less its level, at four places. With JETS, also its derivatives along two axes.

var<storage> patches: array<Patch>;
var<storage> members: array<Members>;
var<storage> queries: array<Places>;
var<storage> query_patches: array<u32>;
// The two axes' directions in the patches' frame.
var<storage> directions: mat2x4f;
// For each four places: f and, with JETS, df/da, df/db and d2f/da db.
var<storage, read_write> results: array<vec4f>;
var<uniform> query_count: u32;
var<uniform> side: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= query_count {
        return;
    }
    let index = query_patches[id.x];
    let setting = patches[index].setting;
    let v = variogram_of(setting);
    let here = warped(setting.metric, queries[id.x]);
    // The squared distance changes along a direction d at the rate 2 d . offset.
    let along = 2.0 * setting.metric * directions;
    var sums = mat4x4f();
    for (var quad = 0u; quad < side; quad++) {
        let sites = warped(setting.metric, members[index * side + quad].places);
        let coefficients = members[index * side + quad].values;
        @unroll for (var c = 0u; c < 4u; c++) {
            var squares = mat3x4f();
            @unroll for (var axis = 0u; axis < DIMS; axis++) {
                let offset = here[axis] - sites[axis][c];
                squares += mat3x4f(offset * offset, offset * along[0][axis], offset * along[1][axis]);
            }
            let g = variogram_jet(v, squares[0]);
            let mixed = g[2] * squares[1] * squares[2] + g[1] * (0.5 * dot(along[0], along[1]));
            sums -= coefficients[c] * mat4x4f(g[0], g[1] * squares[1], g[1] * squares[2], mixed);
        }
    }
    if JETS {
        @unroll for (var part = 0u; part < 4u; part++) {
            results[4u * id.x + part] = sums[part];
        }
    } else {
        results[id.x] = sums[0];
    }
}
