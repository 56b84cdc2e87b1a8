// One term of a right-hand side, `scale R^T (R x - d)`, element by element.
//
// R is the upper triangular root of the element's matrix, and d its boundary data. Rounding a root
// costs half the digits that rounding the matrix would. R acts on the first corner's value and on
// what is left when that is taken away, so it maps constants to exactly zero where it should.

// An element, its root's first block, the slot of its data in `boundary` or NONE, and 1 if it only
// fills a subgroup up. With ALIKE a subgroup's elements have one root, and take turns to load it.
var<storage> items: array<vec4u>;
// For such elements: nine slots of d, and nine that receive R x - d.
var<storage, read_write> boundary: array<vec4f>;
// A factor, and then nine slots for each element.
var<storage> loads: array<vec4f>;
var<uniform> scale: f32;
// What the term is added to: 0 for nothing, 1 for the sums so far, 2 for the loads.
var<uniform> onto: u32;

const NONE = 0xffffffffu;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = join_team(id);
    let item = items[index];
    let whole = gather(item.x);
    var x = lowered(whole, whole[0].x);
    x[0].x = whole[0].x;
    var sum = Cell();
    // Three bands skip most zeros, in a third of the code that the whole triangle would take.
    @unroll for (var band = 0u; band < 3u; band++) {
        for (var row = 3u * band + (rank - 3u * band) % team_size; row < 3u * band + 3u; row += team_size) {
            var blocks: array<mat4x4f, 9>;
            var y = vec4f();
            var own = mat4x4f();
            if ALIKE {
                own = table_block(item.y + 9u * row + id.x % 8u + 1u);
            }
            @unroll for (var site = 0u; site < 9u; site++) {
                if site >= 3u * band {
                    if ALIKE && site > 0u {
                        blocks[site] = from_lane(own, max(site, 1u) - 1u);
                    } else {
                        blocks[site] = table_block(item.y + 9u * row + site);
                    }
                    y += blocks[site] * x[site];
                }
            }
            if item.z != NONE {
                y -= boundary[item.z + row];
                boundary[item.z + 9u + row] = y;
            }
            @unroll for (var site = 0u; site < 9u; site++) {
                if site >= 3u * band {
                    sum[site] += (scale * y) * blocks[site];
                }
            }
        }
    }
    sum = team_cell(sum);
    @unroll for (var site = 1u; site < 9u; site++) {
        sum[0].x -= ONE[site] * sum[site].x;
    }
    if onto == 2u {
        let factor = loads[0].x;
        @unroll for (var site = 0u; site < 9u; site++) {
            sum[site] += factor * loads[1u + 9u * item.x + site];
        }
    }
    if leads && item.w == 0u {
        scatter(item.x, sum, onto == 1u);
    }
}
