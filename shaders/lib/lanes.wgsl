// Reading a neighbour's registers, where the adapter has subgroups.

fn from_lane(b: mat4x4f, lane: u32) -> mat4x4f {
    return mat4x4f(
        subgroupShuffle(b[0], lane), subgroupShuffle(b[1], lane),
        subgroupShuffle(b[2], lane), subgroupShuffle(b[3], lane),
    );
}

// The lanes that take turns to load what they all need.
const TAKING_TURNS = 8u;
