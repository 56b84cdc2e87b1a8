// C = A B in 4 x 4 blocks. A workgroup sums one tile of C over one split of the inner index.
// The caller supplies the operands and takes the result:
//
//   fn left(i: u32, k: u32) -> mat4x4f
//   fn right(k: u32, j: u32) -> mat4x4f
//   fn emit(i: u32, j: u32, split: u32, block: mat4x4f)
//
// Tiles are 8 LANE_ROWS blocks high and TILE_WIDTH wide. Loaders are called only within the matrices.

var<uniform> product_height: u32;
var<uniform> product_width: u32;
var<uniform> product_depth: u32;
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

fn emit_inside(i: u32, j: u32, split: u32, block: mat4x4f) {
    if i < product_height && j < product_width && (!LOWER_HALF_ONLY || j <= i) {
        emit(i, j, split, block);
    }
}
