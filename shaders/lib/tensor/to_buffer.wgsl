fn put_NAME(index: u32, vector: vec4f) {
    NAME[NAME_start + index] = vector;
}
