// Stands in for `lanes.wgsl` where each thread loads for itself.

fn from_lane(b: mat4x4f, lane: u32) -> mat4x4f {
    return b;
}

const TAKING_TURNS = 1u;
