// A + shift I = L L^T, a workgroup for each matrix. Only the lower blocks of A are read.
//
// The factor holds L below its diagonal blocks, and W = L^-T on and above them. W is what the
// elimination makes of an identity placed under A, so thread i works on row i of L until the
// diagonal and on row i of W from there on, and no thread idles.

var<storage> matrices: array<mat4x4f>;
var<storage, read_write> factors: array<mat4x4f>;
var<storage, read_write> outcomes: array<Outcome>;
var<uniform> side: u32;
var<uniform> stage: u32;
var<uniform> stages: u32;
var<uniform> fixed_shift: f32;
var<uniform> trace_shift: f32;

struct Outcome {
    // 0, or the first column, counted from 1, whose pivot failed.
    failed: u32,
    trace: f32,
}

// A pivot this far below its diagonal entry is rounding error.
const CANCELLED = 2e-7;

// A thread takes ROWS rows, which share the loads of the pivot's row.
@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let input = group.x * side * side;
    let slot = group.x * stages + stage;
    let output = slot * side * side;

    var outcome = Outcome();
    for (var j = 0u; j < side; j++) {
        outcome.trace += total(diagonal(matrices[input + j * side + j]));
    }
    let shift = IDENTITY * (fixed_shift + trace_shift * outcome.trace);

    for (var j = 0u; j < side; j++) {
        var corner = matrices[input + j * side + j] + shift;
        let least = CANCELLED * diagonal(corner);
        var own = array<mat4x4f, ROWS>();
        // Every thread updates the diagonal block too, which saves a barrier.
        for (var k = 0u; k < j; k++) {
            let across = transpose(factors[output + j * side + k]);
            corner -= transpose(across) * across;
            @unroll for (var row = 0u; row < ROWS; row++) {
                let i = row * THREADS + thread;
                if (i > j && i < side) || i <= k {
                    own[row] -= factors[output + i * side + k] * across;
                }
            }
        }
        let pivots = factor_block(corner, least);
        @unroll for (var row = 0u; row < ROWS; row++) {
            let i = row * THREADS + thread;
            if i < side {
                let start = only_if(i > j, matrices[input + i * side + j]) + only_if(i == j, IDENTITY);
                factors[output + i * side + j] = (start + own[row]) * pivots.inverse;
            }
        }
        @unroll for (var c = 0u; c < 4u; c++) {
            if outcome.failed == 0u && pivots.scales[c] == 0.0 {
                outcome.failed = 4u * j + c + 1u;
            }
        }
        storageBarrier();
    }
    if thread == 0u {
        outcomes[slot] = outcome;
    }
}
