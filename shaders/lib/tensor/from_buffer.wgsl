fn NAME_at(index: u32) -> vec4f {
    return NAME[NAME_start + index];
}
