// Adds up the elements' reactions for each account, into this step's row of a ring of rows.

var<storage> reactions: array<vec4f>;
// Each account's first slot, and then the end.
var<storage> firsts: array<u32>;
var<storage> clock: u32;
var<storage, read_write> ledger: array<vec2f>;
var<uniform> rows: u32;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let account = join_team(id);
    var sum = vec2f();
    // Four at a time, since lavapipe 22 stops a loop after 65,535 rounds.
    for (var slot = firsts[account] + 4u * rank; slot < firsts[account + 1u]; slot += 4u * team_size) {
        sum += (reactions[slot].xy + reactions[slot + 1u].xy) + (reactions[slot + 2u].xy + reactions[slot + 3u].xy);
    }
    sum = team_vector(sum.xyxy).xy;
    if leads {
        ledger[clock % rows * list_length + account] = sum;
    }
}
