// Ends a step of third-order backward differences, and extrapolates the next. Time is in steps.
//
// The solution corrects the guess. Changes are kept rather than states, which would cancel.

var<storage> solution: array<vec4f>;
// The stream function, its last change, and the change before.
var<storage, read_write> state: array<vec4f>;
// The next stream function, and its rate of change, if it went on as it has.
var<storage, read_write> guess: array<vec4f>;
var<storage, read_write> guessed_rate: array<vec4f>;
var<storage, read_write> clock: u32;
var<uniform> phase: u32;

// Towards steady flow; towards a first change, with the state held; and onward in time.
const SETTLING = 0u;
const STARTING = 1u;
const STEPPING = 2u;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let site = list_index(id);
    if site >= list_length {
        return;
    }
    var now = guess[site] + solution[site];
    var before = state[list_length + site];
    var change = 2.0 * before - state[2u * list_length + site] + solution[site];
    if phase == SETTLING {
        change = vec4f();
    } else if phase == STARTING {
        now = state[site];
        before = change;
    } else if site == 0u {
        clock += 1u;
    }
    state[site] = now;
    state[list_length + site] = change;
    state[2u * list_length + site] = before;
    guess[site] = now + (2.0 * change - before);
    guessed_rate[site] = 2.5 * change - 1.5 * before;
}
