// Ends a stage of the implicit Runge-Kutta step, and predicts the next. Time is in steps.
//
// A stage's solution is the rate of change of heat, or the acceleration of a wave.

var<storage> solution: array<vec4f>;
var<storage, read_write> stages: array<vec4f>;
// The weight of each stage so far in the next u and v, and in `.z` the first v's weight in u.
var<storage> weights: array<vec4f>;
// u and then v, at the start of the step.
var<storage, read_write> state: array<vec4f>;
var<storage, read_write> next_u: array<vec4f>;
var<storage, read_write> next_v: array<vec4f>;
var<storage, read_write> clock: u32;
var<uniform> stage: u32;
// The first stage's time.
var<uniform> lead: f32;

const LAST = 4u;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let site = list_index(id);
    if site >= list_length {
        return;
    }
    let newest = solution[site];
    let weight = weights[stage];
    var u = weight.x * newest;
    var v = weight.y * newest;
    for (var earlier = 0u; earlier < stage; earlier++) {
        let rate = stages[earlier * list_length + site];
        u += weights[earlier].x * rate;
        v += weights[earlier].y * rate;
    }
    if WAVE {
        let first_v = state[list_length + site];
        u += weight.z * first_v;
        v += first_v;
    }
    u += state[site];
    if stage < LAST {
        stages[stage * list_length + site] = newest;
    } else {
        state[site] = u;
        if WAVE {
            state[list_length + site] = v;
            u += lead * v;
        }
        if site == 0u {
            clock += 1u;
        }
    }
    next_u[site] = u;
    if WAVE {
        next_v[site] = v;
    }
}
