// The loss of an implicit PINN for flow, by differences. A collocation point is eight rows: itself,
// its neighbours along x, y and t, and a point where values are given. Each row's prediction is
// replaced by the target that gives a mean squared error this loss's slope.

var<storage, read_write> vx: array<mat2x4f>;
var<storage, read_write> vy: array<mat2x4f>;
var<storage, read_write> pressure: array<mat2x4f>;
// The velocity, and the weights of its misfit and of the pressure's.
var<storage> given: array<vec4f>;
var<uniform> spacing: f32;
var<uniform> viscosity: f32;

const CENTRE = mat2x4f(1, 0, 0, 0, 0, 0, 0, 0);
const ALONG_X = mat2x4f(0, 0.5, -0.5, 0, 0, 0, 0, 0);
const ALONG_Y = mat2x4f(0, 0, 0, 0.5, -0.5, 0, 0, 0);
const ALONG_T = mat2x4f(0, 0, 0, 0, 0, 0.5, -0.5, 0);
const LAPLACIAN = mat2x4f(-4, 1, 1, 1, 1, 0, 0, 0);
const GIVEN = mat2x4f(0, 0, 0, 0, 0, 0, 0, 1);

fn applied(stencil: mat2x4f, rows: mat2x4f) -> f32 {
    return dot(stencil[0], rows[0]) + dot(stencil[1], rows[1]);
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = list_index(id);
    if at >= list_length {
        return;
    }
    let u = vx[at];
    let v = vy[at];
    let p = pressure[at];
    let dx = ALONG_X * (1.0 / spacing);
    let dy = ALONG_Y * (1.0 / spacing);
    let carried = ALONG_T * (1.0 / spacing) + dx * u[0].x + dy * v[0].x - LAPLACIAN * (viscosity / spacing / spacing);
    let momentum = vec2f(applied(carried, u) + applied(dx, p), applied(carried, v) + applied(dy, p));
    let divergence = applied(dx, u) + applied(dy, v);
    let misfit = given[at].zzw * vec3f(u[1].w - given[at].x, v[1].w - given[at].y, p[1].w);
    let by_u = dot(momentum, vec2f(applied(dx, u), applied(dx, v)));
    let by_v = dot(momentum, vec2f(applied(dy, u), applied(dy, v)));
    vx[at] = u - (carried * momentum.x + CENTRE * by_u + dx * divergence + GIVEN * misfit.x);
    vy[at] = v - (carried * momentum.y + CENTRE * by_v + dy * divergence + GIVEN * misfit.y);
    pressure[at] = p - (dx * momentum.x + dy * momentum.y + GIVEN * misfit.z);
}
