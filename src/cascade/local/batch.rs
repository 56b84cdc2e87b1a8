//! Patches on the device: their evidence, their solves, and their fields at points.

use super::setting::Setting;
use crate::Result;
use crate::cascade::site::{Point, Site, squared};
use crate::gpu::{Buffer, Gpu, Kernel, Program, Sharing, Tensor, wgsl};
use crate::ops::Cholesky;
use rayon::prelude::*;
use std::ops::Range;

/// Marks an unused place among a patch's members.
pub const NOBODY: u32 = u32::MAX;
/// What an unsound factorisation adds to its log determinant, so that no search prefers it.
const UNSOUND: f32 = 1e5;
/// The most blocks a side for which the evidence is found in a subgroup's registers.
const SIDE_IN_LANES: usize = 16;
/// The floats of the WGSL `Patch`.
const HEADER: usize = 24;

/// One patch on the host.
#[derive(Clone, Copy)]
pub struct Patch<'a> {
    pub centre: Point,
    pub members: &'a [u32],
    pub setting: Setting,
    /// Its members' coefficients, or nothing if it is yet to be solved.
    pub coefficients: &'a [f32],
}

/// What one system's factorisation says.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Outcome {
    /// The members' squared misfit, under their covariance.
    pub squares: f32,
    pub log_determinant: f32,
    pub level: f32,
    /// The members less one, for the mean.
    pub freedom: f32,
}

impl Outcome {
    /// Whether rounding left the factorisation intact.
    pub fn is_sound(&self) -> bool {
        self.log_determinant < UNSOUND / 2.0 && self.squares.is_finite() && self.level.is_finite()
    }
}

/// The atoms that patches draw their members from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub atoms: &'a [Site],
    pub dims: usize,
    /// The length that counts as 1 on the device.
    pub spacing: f64,
}

/// Patches of equal size.
pub struct Batch<'a> {
    gpu: &'a Gpu,
    dims: usize,
    side: usize,
    patches: Buffer,
    members: Buffer,
    /// What was taken off each patch's values, and its degrees of freedom.
    offsets: Vec<(f32, f32)>,
    work: std::cell::OnceCell<Work>,
}

/// Room for as many systems as are factored at one time.
struct Work {
    systems: usize,
    prepared: Tensor,
    variograms: Buffer,
    factors: Cholesky,
}

/// Places in fours, each four in one patch and relative to its centre, in the patches' order.
pub struct Queries {
    /// For each four, a column for each axis.
    pub places: Vec<f32>,
    pub patches: Vec<u32>,
}

impl<'a> Batch<'a> {
    /// The most patches of this size in one batch.
    pub fn capacity(size: usize) -> usize {
        (1 << 20) / size
    }

    /// Uploads the patches, each cut to its first `size` members.
    pub fn new(gpu: &'a Gpu, source: Source, patches: &[Patch], size: usize) -> Self {
        let (dims, side) = (source.dims, size.div_ceil(4));
        let mut headers = vec![0.0; HEADER * patches.len()];
        let mut members = vec![0.0; 4 * (dims + 2) * side * patches.len()];
        let rooms =
            headers.par_chunks_mut(HEADER).zip(members.par_chunks_mut(4 * (dims + 2) * side));
        let offsets = rooms
            .zip(patches)
            .with_min_len(64)
            .map(|((header, room), patch)| pack(source, patch, size, header, room))
            .collect();
        let (patches, members) = (gpu.upload(&headers), gpu.upload(&members));
        Self { gpu, dims, side, patches, members, offsets, work: Default::default() }
    }

    /// The outcome of each patch under each variation of its setting, the variations fastest.
    pub fn evidence(&self, variations: &[Setting]) -> Result<Vec<Outcome>> {
        let outcomes = self.gpu.zeros(self.offsets.len() * variations.len());
        // One patch would not repay compiling another kernel.
        let in_lanes = self.side <= SIDE_IN_LANES && self.offsets.len() > 1;
        if !in_lanes || self.gpu.tuning().sharing != Sharing::Subgroup {
            return self.fetch(&self.conclude(variations, &outcomes, None), &outcomes);
        }
        let kernel = self
            .shared(wgsl!("local/evidence_in_lanes"))
            .constant("GROUPS", self.side.div_ceil(2))
            .constant("QUADS", self.side.div_ceil(8))
            .bind("variations", &self.gpu.upload(variations))
            .bind("outcomes", &outcomes)
            .set("variation_count", variations.len());
        let mut program = Program::new(self.gpu);
        program.workgroups(kernel, [self.offsets.len(), 1, 1]);
        self.fetch(&program, &outcomes)
    }

    /// Each patch's outcome, and its members' coefficients padded to whole fours.
    pub fn solve(&self) -> Result<(Vec<Outcome>, Vec<f32>)> {
        let outcomes = self.gpu.zeros(self.offsets.len());
        let coefficients = self.gpu.zeros(4 * self.side * self.offsets.len());
        let program = self.conclude(&[Setting::NEUTRAL], &outcomes, Some(&coefficients));
        Ok((self.fetch(&program, &outcomes)?, self.gpu.download(&coefficients)?))
    }

    fn conclude(
        &self,
        variations: &[Setting],
        outcomes: &Buffer<Outcome>,
        coefficients: Option<&Buffer>,
    ) -> Program<'a> {
        let unused = self.gpu.zeros(0);
        self.factor(variations, |program, work, systems| {
            let kernel = self
                .on(wgsl!("local/conclude"), work, systems.clone())
                .reads("factors", &work.factors.blocks)
                .constant("SOLVE", coefficients.is_some())
                .bind("outcomes", outcomes)
                .bind("coefficients", coefficients.unwrap_or(&unused));
            program.threads(kernel, [systems.len(), 1, 1]);
        })
    }

    /// Runs a program, and completes its outcomes with what the host knows.
    fn fetch(&self, program: &Program, outcomes: &Buffer<Outcome>) -> Result<Vec<Outcome>> {
        let mut outcomes = program.fetch(outcomes)?;
        let each = outcomes.len() / self.offsets.len();
        for (outcomes, (offset, freedom)) in outcomes.chunks_mut(each).zip(&self.offsets) {
            outcomes
                .iter_mut()
                .for_each(|it| (it.level, it.freedom) = (it.level + offset, *freedom));
        }
        Ok(outcomes)
    }

    /// Records factoring every patch under every variation, and lets `consume` read each lot of factors.
    fn factor(
        &self,
        variations: &[Setting],
        mut consume: impl FnMut(&mut Program, &Work, Range<usize>),
    ) -> Program<'a> {
        let total = self.offsets.len() * variations.len();
        let work = self.work.get_or_init(|| {
            let affordable = self.gpu.tuning().batch_bytes / (64 * self.side * (self.side + 1));
            let systems = affordable.min(total).min(1 << 15).next_multiple_of(16);
            let prepared = self.gpu.tensor((self.dims + 3) * self.side * systems);
            let factors = Cholesky::with_right_sides(self.gpu, self.side, systems);
            Work { systems, prepared, variograms: self.gpu.zeros(4 * systems), factors }
        });
        let (mut program, uploaded) = (Program::new(self.gpu), self.gpu.upload(variations));
        for first in (0..total).step_by(work.systems) {
            let systems = first..total.min(first + work.systems);
            let prepare = self
                .shared(wgsl!("local/prepare"))
                .writes("prepared", &work.prepared)
                .bind("variograms", &work.variograms)
                .set("first_system", first)
                .bind("variations", &uploaded)
                .set("variation_count", variations.len());
            program.teams(prepare, systems.len(), self.side);
            let entries = self.on(wgsl!("local/entries"), work, systems.clone());
            work.factors.factor_entries(&mut program, entries, systems.len(), 0);
            consume(&mut program, work, systems);
        }
        program
    }

    /// Each four queries' values, less the level. With directions, four values and then four of
    /// each derivative of a jet.
    pub fn evaluate(&self, queries: &Queries, along: Option<[Point; 2]>) -> Result<Vec<f32>> {
        let count = queries.patches.len();
        let results = self.gpu.zeros(count * if along.is_some() { 16 } else { 4 });
        let directions = along.unwrap_or_default().map(|direction| direction.map(|x| x as f32));
        let kernel = self
            .asking(wgsl!("local/evaluate"), queries, &results)
            .constant("JETS", along.is_some())
            .bind("directions", &self.gpu.upload(&directions))
            .set("query_count", count);
        let mut program = Program::new(self.gpu);
        program.threads(kernel, [count, 1, 1]);
        program.fetch(&results)
    }

    /// The queries' variances, in units of their patch's amplitude.
    pub fn variances(&self, queries: &Queries) -> Result<Vec<f32>> {
        let results = self.gpu.zeros(4 * queries.patches.len());
        let asking = self.asking(wgsl!("local/variance"), queries, &results);
        let most = (self.gpu.tuning().batch_bytes / (64 * self.side)).min(queries.patches.len());
        let rows = self.gpu.tensor(4 * self.side * most);
        let program = self.factor(&[Setting::NEUTRAL], |program, work, systems| {
            let [start, end] = [systems.start, systems.end]
                .map(|bound| queries.patches.partition_point(|&it| (it as usize) < bound));
            for first in (start..end).step_by(most) {
                let count = most.min(end - first);
                let kernel = self
                    .on(asking.clone(), work, systems.clone())
                    .reads("factors", &work.factors.blocks)
                    .changes("rows", &rows)
                    .set("first_query", first)
                    .set("query_count", count);
                program.threads(kernel, [count, 1, 1]);
            }
        });
        program.fetch(&results)
    }

    fn shared(&self, kernel: Kernel) -> Kernel {
        kernel
            .with(wgsl!("lib/exponential"))
            .with(wgsl!("lib/pivot"))
            .with(wgsl!("local/variogram"))
            .with(wgsl!("local/members"))
            .constant("DIMS", self.dims)
            .constant("UNSOUND", UNSOUND)
            .bind("patches", &self.patches)
            .bind("members", &self.members)
            .set("side", self.side)
    }

    fn asking(&self, kernel: Kernel, queries: &Queries, results: &Buffer) -> Kernel {
        self.shared(kernel)
            .bind("queries", &self.gpu.upload(&queries.places))
            .bind("query_patches", &self.gpu.upload(&queries.patches))
            .bind("results", results)
    }

    fn on(&self, kernel: Kernel, work: &Work, systems: Range<usize>) -> Kernel {
        self.shared(kernel)
            .with(wgsl!("local/prepared"))
            .reads("prepared", &work.prepared)
            .bind("variograms", &work.variograms)
            .set("first_system", systems.start)
            .set("systems", systems.len())
    }
}

/// Writes a patch in the kernels' layout. Returns what was taken off its values, so that a smooth
/// patch keeps its digits, and its degrees of freedom.
fn pack(
    source: Source,
    patch: &Patch,
    size: usize,
    header: &mut [f32],
    room: &mut [f32],
) -> (f32, f32) {
    let Source { atoms, dims, spacing } = source;
    let offset = atoms[patch.members[0] as usize].value;
    let (mut reach, mut count) = (0.0, 0.0);
    for (slot, &member) in
        patch.members.iter().take(size).take_while(|&&it| it != NOBODY).enumerate()
    {
        let (atom, quad) =
            (&atoms[member as usize], &mut room[slot / 4 * 4 * (dims + 2) + slot % 4..]);
        for axis in 0..dims {
            quad[4 * axis] = ((atom.at[axis] - patch.centre[axis]) / spacing) as f32;
        }
        quad[4 * dims] = patch.coefficients.get(slot).copied().unwrap_or(atom.value - offset);
        quad[4 * dims + 4] = atom.weight.recip();
        reach += squared(&atom.at, &patch.centre);
        count += 1.0;
    }
    header[..20].copy_from_slice(bytemuck::cast_slice(&[patch.setting]));
    header[20] = (reach / count / spacing.powi(2)).max(1e-12) as f32;
    (offset, count as f32 - 1.0)
}
