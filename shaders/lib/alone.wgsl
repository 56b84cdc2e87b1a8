// Stands in for `team.wgsl` where each thread has an item to itself.

const team_size = 1u;
const rank = 0u;
var<private> leads: bool;

fn join_team(id: vec3u) -> u32 {
    leads = list_index(id) < list_length;
    return min(list_index(id), list_length - 1u);
}

fn team_fold(own: mat4x4f, columns: u32, largest: bool) -> mat4x4f {
    return own;
}
