// Stands in for `lanes.wgsl` in the variants of a kernel that never call it.

fn from_lane(b: mat4x4f, lane: u32) -> mat4x4f {
    return b;
}
