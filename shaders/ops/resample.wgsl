// One banded matrix along x and one along y, from a sheet of 4 x 4 blocks to another.

var<storage> source: array<mat4x4f>;
var<storage, read_write> resampled: array<mat4x4f>;
// For each column of the result and then each row: its first in the source, and `reach` blocks.
var<storage> firsts: array<u32>;
var<storage> bands: array<mat4x4f>;
var<uniform> reach: u32;
var<uniform> source_columns: u32;
var<uniform> source_rows: u32;
var<uniform> columns: u32;
var<uniform> rows: u32;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = join_team(id);
    let place = place_of(index, vec2u(columns, rows));
    let size = vec2u(source_columns, source_rows);
    let first = vec2u(firsts[place.x], firsts[columns + place.y]);
    let corner = position_of(vec3u(first, place.z), size);
    let count = min(vec2u(reach), size - first);
    var sum = mat4x4f();
    for (var j = rank; j < count.y; j += team_size) {
        var line = mat4x4f();
        for (var i = 0u; i < count.x; i++) {
            line += bands[place.x * reach + i] * source[corner + j * (size.x + 1u) + i];
        }
        sum += line * transpose(bands[(columns + place.y) * reach + j]);
    }
    sum = team_block(sum);
    if leads {
        resampled[position_of(place, vec2u(columns, rows))] = sum;
    }
}
