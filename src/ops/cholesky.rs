//! Batched Cholesky factorisation and solves, a workgroup for each matrix.

use super::Matrix;
use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Kernel, Program, wgsl};
use std::ops::RangeInclusive;

/// What is added to a matrix's diagonal before it is factored.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shift {
    /// A fixed amount.
    pub fixed: f32,
    /// A multiple of the matrix's trace.
    pub of_trace: f32,
}

/// The inverse factors `W = L^-T` of a batch of symmetric matrices, of at most 256 blocks a side.
///
/// A system may be factored in several stages, each of the matrix whitened by those before it.
/// Its inverse is then `W_0 .. W_last W_last^T .. W_0^T`.
pub struct Factors {
    blocks: Buffer,
    /// The `Outcome` of each stage of each system.
    outcomes: Buffer<[u32; 2]>,
    side: usize,
    batch: usize,
    stages: usize,
}

impl Factors {
    /// Room for `batch` systems of `side` by `side` blocks.
    pub fn new(gpu: &Gpu, side: usize, batch: usize, stages: usize) -> Self {
        let blocks = gpu.zeros(16 * side * side * batch * stages);
        Self { blocks, outcomes: gpu.zeros(batch * stages), side, batch, stages }
    }

    /// Factors one stage of every system. A column whose pivot fails is left out.
    pub fn factor(
        &self,
        program: &mut Program,
        matrices: &Buffer,
        stage: usize,
        shift: Shift,
    ) -> Result<()> {
        let rows = program.gpu().tuning().rows_per_thread;
        let kernel = wgsl!("ops/cholesky")
            .with(wgsl!("lib/pivot"))
            .constant("ROWS", rows)
            .bind("matrices", matrices)
            .bind("outcomes", &self.outcomes)
            .set("stage", stage)
            .set("fixed_shift", shift.fixed)
            .set("trace_shift", shift.of_trace);
        program.workgroups(self.complete(kernel, self.side.div_ceil(rows)), [self.batch, 1, 1])
    }

    /// Solves every system with the stages up to the range's end. The right sides lie in a buffer
    /// from an offset on, and the stages before the range's start have whitened them already.
    /// Each system has as many right sides as `solutions` has room for.
    pub fn solve(
        &self,
        program: &mut Program,
        (right_sides, offset): (&Buffer, usize),
        stages: RangeInclusive<usize>,
        solutions: &Buffer,
    ) -> Result<()> {
        let kernel = wgsl!("ops/solve")
            .bind("right_sides", right_sides)
            .bind("solutions", solutions)
            .set("right_offset", offset / 4)
            .set("first", *stages.start())
            .set("last", *stages.end());
        let sides_each = solutions.length() / (4 * self.side * self.batch);
        program.workgroups(self.complete(kernel, self.side), [self.batch, sides_each, 1])
    }

    /// The first factor of the first system. Its blocks on and above the diagonal are `W`.
    pub fn first(&self) -> Matrix {
        Matrix { buffer: self.blocks.clone(), offset: 0, height: self.side, width: self.side }
    }

    /// For each stage of each system, the first column whose pivot failed, if any did.
    pub fn failed_pivots(&self, gpu: &Gpu) -> Result<Vec<Option<u32>>> {
        Ok(gpu.download(&self.outcomes)?.iter().map(|[failed, _]| failed.checked_sub(1)).collect())
    }

    /// An upper bound on the condition number of [`Self::first`]'s matrix: its trace times its
    /// inverse's, or infinity if a pivot failed.
    pub fn condition(&self, gpu: &Gpu) -> Result<f32> {
        let [failed, trace] = gpu.download_first(&self.outcomes, 1)?[0];
        let blocks = gpu.download_first(&self.blocks, 16 * self.side * self.side)?;
        let rows = blocks.chunks(16 * self.side).enumerate();
        let inverse_trace: f32 = rows.flat_map(|(i, row)| &row[16 * i..]).map(|w| w * w).sum();
        Ok(if failed == 0 { f32::from_bits(trace) * inverse_trace } else { f32::INFINITY })
    }

    fn complete(&self, kernel: Kernel, threads: usize) -> Kernel {
        kernel
            .constant("THREADS", threads.next_multiple_of(8))
            .bind("factors", &self.blocks)
            .set("side", self.side)
            .set("stages", self.stages)
    }
}
