// Adds a pass's change to the field, and takes its shares from the residual.

var<storage> change: array<mat4x4f>;
var<storage> scale: array<mat4x4f>;
var<storage> gain: f32;
var<storage, read_write> state: array<mat4x4f>;
var<storage, read_write> residual: array<mat4x4f>;
// The change times its shares and times the residual, and the squared residual before and after.
var<storage, read_write> tallies: array<vec4f>;
// A stage's first pass keeps a copy after them.
var<uniform> is_first: u32;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = list_index(id);
    if index >= list_length {
        return;
    }
    let node = node_at(place_of(index, cells() + 1u));
    let step = change[node];
    let shares = assemble(node);
    let before = residual[node];
    let after = before - gain * shares;
    let scaled = array(entrywise(before, scale[node]), entrywise(after, scale[node]));
    state[node] += gain * step;
    residual[node] = after;
    let tally = vec4f(inner(step, shares), inner(step, before), inner(scaled[0], scaled[0]), inner(scaled[1], scaled[1]));
    tallies[index] = tally;
    tallies[index + is_first * list_length] = tally;
}
