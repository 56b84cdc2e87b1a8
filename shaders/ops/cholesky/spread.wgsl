// A workgroup factors each matrix in its registers, with up to OWNED blocks to a thread. Each finished
// column is taken from all the later ones at once. The caller defines what `team.wgsl` says.

// A column before and after it is divided by its pivots, and the least that those may be.
var<workgroup> undivided: array<mat4x4f, TALLEST>;
var<workgroup> column: array<mat4x4f, TALLEST>;
var<workgroup> least: array<vec4f, TALLEST>;

// A block's row and column. They are counted column by column, so that neighbours finish together.
fn place_of_block(index: u32) -> vec2u {
    if INVERSE {
        return vec2u(index % side, index / side);
    }
    var place = vec2u(index, 0u);
    while place.x >= height && place.y < side {
        place = vec2u(place.x - height + place.y + 1u, place.y + 1u);
    }
    return place;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = group.x * stages + stage;
    begin(group.x);
    var blocks: array<mat4x4f, OWNED>;
    var places: array<vec2u, OWNED>;
    // Shifting them along keeps their indices constant with one copy of `entry`.
    for (var own = 0u; own < OWNED; own++) {
        @unroll for (var next = 1u; next < OWNED; next++) {
            blocks[next - 1u] = blocks[next];
            places[next - 1u] = places[next];
        }
        let place = place_of_block(thread + own * THREADS);
        var block = mat4x4f();
        if place.y < side && place.y <= place.x {
            block = entry(place.x, place.y);
            if place.y == 0u {
                undivided[place.x] = block;
            }
            if place.x == place.y {
                least[place.x] = CANCELLED * diagonal(block);
            }
        }
        blocks[OWNED - 1u] = block;
        places[OWNED - 1u] = place;
    }

    var failed = 0u;
    for (var j = 0u; j < side; j++) {
        workgroupBarrier();
        if thread < height && (INVERSE || thread >= j) {
            let pivots = factor_block(undivided[j], least[j]);
            failed = first_failure(failed, j, pivots);
            var block = undivided[thread];
            if thread == j {
                block = IDENTITY;
            }
            block = divide(block, pivots);
            column[thread] = block;
            if thread == j && !INVERSE {
                block = pivots;
            }
            put_factors_block((slot * height + thread) * side + j, block);
        }
        workgroupBarrier();
        @unroll for (var own = 0u; own < OWNED; own++) {
            let place = places[own];
            if place.y > j && place.y < side {
                if place.x >= place.y || place.x <= j {
                    blocks[own] -= column[place.x] * transpose(column[place.y]);
                }
                if place.y == j + 1u {
                    undivided[place.x] = blocks[own];
                }
            }
        }
    }
    if thread == height - 1u {
        status[slot] = failed;
    }
}
