// Each of eight lanes owns LANE_ROWS rows of the tile. It loads their blocks of A and one block of B,
// and takes the other blocks of B from its neighbours' registers.

@compute @workgroup_size(8)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(subgroup_invocation_id) lane: u32) {
    let tile = tile_of(group);
    let j = min(tile.left + lane, product_width - 1u);
    var sums: array<mat4x4f, LANE_BLOCKS>;
    for (var k = tile.first; k < tile.end; k++) {
        let b = right(k, j);
        @unroll for (var row = 0u; row < LANE_ROWS; row++) {
            let a = left(min(tile.top + 8u * row + lane, product_height - 1u), k);
            @unroll for (var c = 0u; c < TILE_WIDTH; c++) {
                sums[row * TILE_WIDTH + c] += a * from_lane(b, c);
            }
        }
    }
    // Shifting the sums along keeps their indices constant with one copy of `emit`.
    for (var block = 0u; block < LANE_BLOCKS; block++) {
        emit_inside(tile.top + block / TILE_WIDTH * 8u + lane, tile.left + block % TILE_WIDTH, group.z, sums[0]);
        @unroll for (var next = 1u; next < LANE_BLOCKS; next++) {
            sums[next - 1u] = sums[next];
        }
    }
}
