// Constant blocks in a texture of 2048 blocks a row.

var table: texture_storage_2d<rgba32float, read>;

fn table_block(index: u32) -> mat4x4f {
    let at = vec2u(4u * (index & 2047u), index >> 11u);
    return mat4x4f(
        textureLoad(table, at), textureLoad(table, at + vec2u(1, 0)),
        textureLoad(table, at + vec2u(2, 0)), textureLoad(table, at + vec2u(3, 0)),
    );
}
