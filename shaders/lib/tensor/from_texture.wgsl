fn NAME_at(index: u32) -> vec4f {
    let at = NAME_start + index;
    return textureLoad(NAME, vec2u(at & 2047u, at >> 11u));
}
