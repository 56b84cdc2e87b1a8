fn put_NAME(index: u32, vector: vec4f) {
    let at = NAME_start + index;
    textureStore(NAME, vec2u(at & 2047u, at >> 11u), vector);
}
