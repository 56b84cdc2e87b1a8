// Each of eight lanes owns a row of the tile. It loads one block of each operand, and takes the
// other blocks of B from its neighbours' registers.

@compute @workgroup_size(8)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(subgroup_invocation_id) lane: u32) {
    let tile = tile_of(group);
    let i = min(tile.top + lane, product_height - 1u);
    let j = min(tile.left + lane, product_width - 1u);
    var sums: array<mat4x4f, TILE_WIDTH>;
    for (var k = tile.first; k < tile.end; k++) {
        let a = left(i, k);
        let b = right(k, j);
        @unroll for (var c = 0u; c < TILE_WIDTH; c++) {
            sums[c] += a * from_lane(b, c);
        }
    }
    // Shifting the sums along keeps their indices constant with one copy of `emit`.
    for (var c = 0u; c < TILE_WIDTH; c++) {
        emit_inside(tile.top + lane, tile.left + c, group.z, sums[0]);
        @unroll for (var next = 1u; next < TILE_WIDTH; next++) {
            sums[next - 1u] = sums[next];
        }
    }
}
