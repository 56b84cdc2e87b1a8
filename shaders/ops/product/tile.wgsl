// A workgroup sums one tile of a product over one split of the inner index. Tiles are 8 LANE_ROWS blocks
// high and TILE_WIDTH wide.

var<uniform> split_depth: u32;

struct Tile {
    top: u32,
    left: u32,
    // The range of the inner index; empty for a tile that is not wanted.
    first: u32,
    end: u32,
}

fn tile_of(group: vec3u) -> Tile {
    let first = group.z * split_depth;
    var tile = Tile(8u * LANE_ROWS * group.y, TILE_WIDTH * group.x, first, min(first + split_depth, product_depth));
    if RIGHT_IS_UPPER {
        tile.end = min(tile.end, tile.left + TILE_WIDTH);
    }
    if LOWER_HALF_ONLY && group.x > group.y {
        tile.end = first;
    }
    return tile;
}
