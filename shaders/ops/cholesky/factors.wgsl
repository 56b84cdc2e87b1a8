// A = L L^T for a batch of matrices, in `factors`. `team.wgsl`, `spread.wgsl` or `lanes.wgsl` finds it.
//
// Rows of A from `side` on are right sides, which become (L^-1 b)^T. The factor holds L below its
// diagonal blocks, and their pivots on them. With INVERSE, W = L^-T takes the diagonal and the upper
// half instead: it is what elimination makes of an identity placed under A.

// 0, or the first column, counted from 1, whose pivot failed.
var<storage, read_write> status: array<u32>;
var<uniform> side: u32;
var<uniform> height: u32;
var<uniform> stage: u32;
var<uniform> stages: u32;

// The status once block column j has these pivots.
fn first_failure(so_far: u32, j: u32, pivots: mat4x4f) -> u32 {
    var failed = so_far;
    @unroll for (var c = 0u; c < 4u; c++) {
        failed = select(failed, 4u * j + c + 1u, failed == 0u && pivots[c][c] == 0.0);
    }
    return failed;
}
