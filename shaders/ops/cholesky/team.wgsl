// A TEAM of threads factors each matrix in place, block column by block column. The caller defines
//
//   fn begin(system: u32)
//   fn entry(i: u32, j: u32) -> mat4x4f      for j <= i

var<uniform> systems: u32;

// Column j of ROWS rows, `first` and every TEAM-th after it, which share the loads of row j.
fn eliminate(factor: u32, j: u32, first: u32, pivots: mat4x4f) {
    var sums = array<mat4x4f, ROWS>();
    for (var k = 0u; k < j; k++) {
        let across = transpose(factors_block(factor + j * side + k));
        @unroll for (var row = 0u; row < ROWS; row++) {
            let i = first + row * TEAM;
            if (i > j && i < height) || i <= k {
                sums[row] += factors_block(factor + i * side + k) * across;
            }
        }
    }
    for (var i = first; i < min(first + ROWS * TEAM, height); i += TEAM) {
        var start = only_if(i == j, IDENTITY);
        if i > j {
            start = entry(i, j);
        }
        put_factors_block(factor + i * side + j, divide(start - only_if(i != j, sums[0]), pivots));
        @unroll for (var next = 1u; next < ROWS; next++) {
            sums[next - 1u] = sums[next];
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // Spare threads stay for the barriers.
    let working = id.x / TEAM < systems;
    let system = min(id.x / TEAM, systems - 1u);
    let slot = system * stages + stage;
    let factor = slot * height * side;
    begin(system);

    var failed = 0u;
    for (var j = 0u; j < side; j++) {
        // Every thread factors the diagonal block, which saves a barrier.
        var corner = entry(j, j);
        let least = CANCELLED * diagonal(corner);
        for (var k = 0u; k < j; k++) {
            let block = factors_block(factor + j * side + k);
            corner -= block * transpose(block);
        }
        let pivots = factor_block(corner, least);
        failed = first_failure(failed, j, pivots);
        if working && id.x % TEAM == 0u && !INVERSE {
            put_factors_block(factor + j * side + j, pivots);
        }
        for (var first = select(j + 1u, 0u, INVERSE) + id.x % TEAM; working && first < height; first += ROWS * TEAM) {
            eliminate(factor, j, first, pivots);
        }
        if TEAM > 1u {
            storageBarrier();
        }
    }
    if working && id.x % TEAM == 0u {
        status[slot] = failed;
    }
}
