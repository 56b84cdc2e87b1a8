// Each thread owns one block of the tile. The workgroup stages eight blocks of the inner index at
// a time in its memory, column by column so that neighbouring threads read neighbouring banks.

var<workgroup> staged_left: array<array<vec4f, 64>, 4>;
var<workgroup> staged_right: array<array<vec4f, 64>, 4>;

@compute @workgroup_size(8, 8)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let tile = tile_of(group);
    let i = min(tile.top + thread.x, product_height - 1u);
    let j = min(tile.left + thread.x, product_width - 1u);
    var sum = mat4x4f();
    for (var first = tile.first; first < tile.end; first += 8u) {
        let inside = first + thread.y < tile.end;
        let k = min(first + thread.y, tile.end - 1u);
        var a = only_if(inside, left(i, k));
        var b = right(k, j);
        @unroll for (var c = 0u; c < 4u; c++) {
            staged_left[c][8u * thread.y + thread.x] = a[c];
            staged_right[c][8u * thread.y + thread.x] = b[c];
        }
        workgroupBarrier();
        @unroll for (var step = 0u; step < 8u; step++) {
            @unroll for (var c = 0u; c < 4u; c++) {
                a[c] = staged_left[c][8u * step + thread.y];
                b[c] = staged_right[c][8u * step + thread.x];
            }
            sum += a * b;
        }
        workgroupBarrier();
    }
    emit_inside(tile.top + thread.y, tile.left + thread.x, group.z, sum);
}
