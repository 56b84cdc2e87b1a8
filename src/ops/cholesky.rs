//! Batched Cholesky factorisation and solves.

use super::Matrix;
use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Kernel, Program, Sharing, Tensor, Tuning, wgsl};
use std::ops::RangeInclusive;

/// What is added to a matrix's diagonal before it is factored.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shift {
    /// A fixed amount.
    pub fixed: f32,
    /// A multiple of the matrix's trace.
    pub of_trace: f32,
}

/// The most blocks a side that fit a subgroup's registers.
const SIDE_IN_LANES: usize = 24;
/// The most rows of blocks that fit a workgroup's.
const TALLEST_SPREAD: usize = 65;
/// WebGPU's default limit on a workgroup.
const MOST_THREADS: usize = 256;

/// The Cholesky factors of a batch of symmetric matrices, of at most 256 blocks a side, laid out
/// as `shaders/ops/cholesky/factors.wgsl` describes.
pub struct Cholesky {
    /// The factors, one after another.
    pub blocks: Tensor,
    status: Buffer<u32>,
    side: usize,
    height: usize,
    stages: usize,
}

impl Cholesky {
    /// Room for systems that bring a row of right sides along, and so need no inverse.
    pub fn with_right_sides(gpu: &Gpu, side: usize, batch: usize) -> Self {
        let blocks = gpu.tensor(4 * (side + 1) * side * batch);
        Self { blocks, status: gpu.zeros(batch), side, height: side + 1, stages: 1 }
    }

    /// Factors one stage of the first `systems`, at most 65,535, whose entries the caller's WGSL defines.
    pub fn factor_entries(
        &self,
        program: &mut Program,
        entries: Kernel,
        systems: usize,
        stage: usize,
    ) {
        let Tuning { loads_are_slow, rows_per_thread, lanes, .. } = program.gpu().tuning();
        let inverse = self.height == self.side;
        let kernel = self.writing(stage).with(entries).constant("INVERSE", inverse);
        let kernel = kernel.changes("factors", &self.blocks);
        if !loads_are_slow && self.height <= TALLEST_SPREAD {
            let above = if inverse { 0 } else { self.side * (self.side - 1) / 2 };
            let blocks = self.height * self.side - above;
            let threads = blocks.next_multiple_of(32).min(MOST_THREADS);
            let kernel = kernel
                .with(wgsl!("ops/cholesky/spread"))
                .constant("THREADS", threads)
                .constant("OWNED", blocks.div_ceil(threads))
                .constant("TALLEST", self.height.next_multiple_of(32));
            return program.workgroups(kernel, [systems, 1, 1]);
        }
        // A software adapter's few lanes are best spent on a matrix each. Its `blocks` may then be
        // a texture, which a team's barrier would not cover.
        let team = if loads_are_slow && !inverse {
            1
        } else {
            self.side.div_ceil(rows_per_thread).next_power_of_two().max(8)
        };
        let kernel = kernel
            .with(wgsl!("ops/cholesky/team"))
            .constant("ROWS", rows_per_thread)
            .constant("TEAM", team)
            .constant("THREADS", team.max(lanes))
            .set("systems", systems);
        program.threads(kernel, [systems * team, 1, 1]);
    }

    fn writing(&self, stage: usize) -> Kernel {
        wgsl!("ops/cholesky/factors")
            .with(wgsl!("lib/pivot"))
            .bind("status", &self.status)
            .set("side", self.side)
            .set("height", self.height)
            .set("stage", stage)
            .set("stages", self.stages)
    }
}

/// Cholesky factors with their inverses `W = L^-T`, for any number of solves.
pub struct Factors {
    cholesky: Cholesky,
    /// Whether a subgroup factors each in its registers.
    in_lanes: bool,
    batch: usize,
}

impl Factors {
    /// Room for `batch` systems of `side` by `side` blocks.
    ///
    /// A system may be factored in several stages, each of the matrix whitened by those before it.
    /// Its inverse is then `W_0 .. W_last W_last^T .. W_0^T`.
    pub fn new(gpu: &Gpu, side: usize, batch: usize, stages: usize) -> Self {
        let in_lanes = side <= SIDE_IN_LANES && gpu.tuning().sharing == Sharing::Subgroup;
        let length = 4 * side * side * batch * stages;
        // A team's barrier would not cover a texture.
        let blocks =
            if in_lanes { gpu.tensor(length) } else { (&gpu.zeros::<[f32; 4]>(length)).into() };
        let status = gpu.zeros(batch * stages);
        let cholesky = Cholesky { blocks, status, side, height: side, stages };
        Self { cholesky, in_lanes, batch }
    }

    /// Factors one stage of stored matrices. A column whose pivot fails is left out.
    pub fn factor(&self, program: &mut Program, matrices: &Buffer, stage: usize, shift: Shift) {
        let entries = wgsl!("ops/cholesky/shifted")
            .bind("matrices", matrices)
            .set("fixed_shift", shift.fixed)
            .set("trace_shift", shift.of_trace);
        if !self.in_lanes {
            return self.cholesky.factor_entries(program, entries, self.batch, stage);
        }
        let kernel = self.cholesky.writing(stage).with(entries).with(wgsl!("ops/cholesky/lanes"));
        let kernel = kernel
            .writes("factors", &self.cholesky.blocks)
            .constant("GROUPS", self.cholesky.side.div_ceil(2));
        program.workgroups(kernel, [self.batch, 1, 1]);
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
    ) {
        let side = self.cholesky.side;
        let sides_each = solutions.length() / (4 * side * self.batch);
        let (rows, tuning) = (side.next_power_of_two().max(8), program.gpu().tuning());
        let kernel = wgsl!("ops/solve")
            .constant("ROWS", rows)
            .set("sides_each", sides_each)
            .reads("factors", &self.cholesky.blocks)
            .set("side", side)
            .set("stages", self.cholesky.stages)
            .bind("right_sides", right_sides)
            .bind("solutions", solutions)
            .set("right_offset", offset / 4)
            .set("first", *stages.start())
            .set("last", *stages.end());
        let items = self.batch * sides_each * rows;
        // The team's sums would fill a whole workgroup's memory, and leave none for the vector.
        let team = tuning.team(items, side).min(MOST_THREADS / 2 / rows).max(1);
        program.teams_of(kernel, items, team, rows * team);
    }

    /// The first factor of the first system. Its blocks on and above the diagonal are `W`.
    pub fn first(&self) -> Matrix<Tensor> {
        let side = self.cholesky.side;
        Matrix { buffer: self.cholesky.blocks.clone(), offset: 0, height: side, width: side }
    }

    /// For each stage of each system, the first column whose pivot failed, if any did.
    pub fn failed_pivots(&self, gpu: &Gpu) -> Result<Vec<Option<u32>>> {
        let status = gpu.download(&self.cholesky.status)?;
        Ok(status.iter().map(|failed| failed.checked_sub(1)).collect())
    }

    /// About the trace of [`Self::first`]'s matrix times its inverse's, which bounds its condition
    /// number. Infinite if a pivot failed.
    pub fn condition(&self, gpu: &Gpu) -> Result<f32> {
        let side = self.cholesky.side;
        let blocks =
            gpu.download_tensor(&self.cholesky.blocks.part(0..4 * side * side))?.into_flattened();
        let squares = |numbers: &[f32]| numbers.iter().map(|x| x * x).sum::<f32>();
        let (mut trace, mut inverse_trace) = (0.0, 0.0);
        for (i, row) in blocks.chunks(16 * side).enumerate() {
            let (lower, upper) = row.split_at(16 * i);
            trace +=
                squares(lower) + upper[..16].iter().step_by(5).map(|w| w.powi(-2)).sum::<f32>();
            inverse_trace += squares(upper);
        }
        Ok(trace * inverse_trace)
    }
}
