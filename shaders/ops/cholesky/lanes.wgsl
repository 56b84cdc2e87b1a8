// A subgroup factors and inverts each matrix of `shifted.wgsl` in its registers, which spares a software
// adapter nearly all loads. Lane l holds row 8 g + l of each of the GROUPS groups g.
//
// Elimination always works on the first column of group 0. After eight, the other groups move up and
// it goes last, where its rows go on as those of W. That keeps every index constant.

const NONE = 0xffffffffu;

// A row's eight entries in each group of columns, and the least pivot that it accepts.
var<private> tiles: array<array<mat2x4f, GROUPS>, GROUPS>;
var<private> least: array<f32, GROUPS>;

fn stored(row: u32, column: u32) -> f32 {
    let i = min(row, 4u * side - 1u);
    let j = min(i, column);
    return matrices[matrix_start + i / 4u * side + j / 4u][j % 4u][i % 4u] + select(0.0, shift, i == j);
}

fn moved_left(tile: mat2x4f, last: f32) -> mat2x4f {
    return mat2x4f(vec4f(tile[0].yzw, tile[1].x), vec4f(tile[1].yzw, last));
}

fn load(lane: u32) {
    @unroll for (var g = 0u; g < GROUPS; g++) {
        least[g] = max(CANCELLED * stored(8u * g + lane, 8u * g + lane), 0.0);
        for (var first = 0u; first <= 8u * g; first += 8u) {
            @unroll for (var h = 0u; h < g; h++) {
                tiles[g][h] = tiles[g][h + 1u];
            }
            for (var column = first; column < first + 8u; column++) {
                tiles[g][g] = moved_left(tiles[g][g], stored(8u * g + lane, column));
            }
        }
    }
}

// The eight lanes' numbers, from `first` on.
fn of_lanes(own: f32, first: u32) -> mat2x4f {
    var all: mat2x4f;
    @unroll for (var k = 0u; k < 8u; k++) {
        all[k / 4u][k % 4u] = subgroupShuffle(own, (first + k) % 8u);
    }
    return all;
}

// Eliminates the column whose pivot lane `c` holds, and gives that column of W and L.
fn eliminate(c: u32, lane: u32) -> array<f32, GROUPS> {
    let pivot = tiles[0][0][0].x;
    let scale = subgroupShuffle(select(0.0, inverseSqrt(pivot), pivot > least[0]), c);
    var column: array<f32, GROUPS>;
    @unroll for (var g = 0u; g < GROUPS; g++) {
        column[g] = scale * tiles[g][0][0].x;
    }
    // The pivot's row becomes one of the identity.
    column[0] = select(column[0], scale, lane == c);
    tiles[0][0] = mat2x4f(select(tiles[0][0][0], vec4f(), lane == c), select(tiles[0][0][1], vec4f(), lane == c));

    let within = of_lanes(column[0], c);
    @unroll for (var g = 0u; g < GROUPS; g++) {
        tiles[g][0] = moved_left(tiles[g][0] - column[g] * within, 0.0);
    }
    @unroll for (var h = 1u; h < GROUPS; h++) {
        let across = of_lanes(column[h], 0u);
        tiles[0][h] -= select(0.0, column[0], lane <= c) * across;
        @unroll for (var g = h; g < GROUPS; g++) {
            tiles[g][h] -= column[g] * across;
        }
    }
    return column;
}

fn move_up() {
    @unroll for (var g = 1u; g < GROUPS; g++) {
        least[g - 1u] = least[g];
    }
    let done = tiles[0];
    @unroll for (var g = 1u; g < GROUPS; g++) {
        @unroll for (var h = 0u; h < g; h++) {
            tiles[g - 1u][h] = tiles[g][h + 1u];
        }
    }
    @unroll for (var h = 1u; h < GROUPS; h++) {
        tiles[GROUPS - 1u][h - 1u] = done[h];
        tiles[0][h] = mat2x4f();
    }
}

@compute @workgroup_size(8)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(subgroup_invocation_id) lane: u32) {
    let slot = group.x * stages + stage;
    begin(group.x);
    load(lane);
    var failed = NONE;
    for (var first = 0u; first < 4u * side; first += 8u) {
        for (var j = first; j < min(first + 8u, 4u * side); j++) {
            var column = eliminate(j - first, lane);
            failed = min(failed, select(NONE, j, subgroupShuffle(column[0], j - first) == 0.0));
            for (var g = 0u; g < GROUPS; g++) {
                let i = (first + 8u * g + lane) % (8u * GROUPS);
                let rows = of_lanes(select(column[0], 0.0, i > j && i / 4u == j / 4u), lane)[0];
                if i < 4u * side && lane % 4u == 0u {
                    put_factors(4u * (slot * side + i / 4u) * side + j, rows);
                }
                @unroll for (var next = 1u; next < GROUPS; next++) {
                    column[next - 1u] = column[next];
                }
            }
        }
        move_up();
    }
    if lane == 0u {
        status[slot] = failed + 1u;
    }
}
