// What the two kernels for a software adapter share. Its loads are slow, so each number is loaded once
// and passed round a TEAM of lanes, each of which has one vector of the result's channels. A subgroup
// is one team or two, and each team walks along its own run of positions.

var<uniform> run_length: u32;
// The positions of a grid without its spare row.
var<uniform> walked_length: u32;

const TEAMS = 8u / TEAM;

struct Member {
    // The team's number and its first lane, and this lane's place in it.
    team: u32,
    leader: u32,
    rank: u32,
    // The vector of channels. Spare lanes repeat the last.
    result: u32,
    is_needed: bool,
}

fn member_of(group: vec3u, lane: u32) -> Member {
    let result = TEAM * group.y + lane % TEAM;
    return Member(TEAMS * group.x + lane / TEAM, lane - lane % TEAM, lane % TEAM, min(result, RESULTS - 1u), result < RESULTS);
}

// Runs skip the spare rows. A row ends in a spare position, so no window reaches across the gap.
fn walked(index: u32) -> u32 {
    return select(index + quotient(index, walked_length) * row_stride, index, index > last_position);
}
