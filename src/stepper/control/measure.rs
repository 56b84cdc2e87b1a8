//! What is measured of a run: its distance from another, and its own finest wavelets.

use super::convergence::{Change, FULL_ORDER};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::stepper::basis;
use crate::stepper::run::Run;
use crate::stepper::sampler::Sampler;
use crate::stepper::scene::Scene;
use glam::DVec2;
use nalgebra::DVector;
use rayon::prelude::*;

/// Runs are compared at this many points and about this many times.
const POINTS: usize = 8192;
const TIMES: usize = 20;
/// The inverse powers of the plastic number, whose multiples cover a square evenly.
const SHIFT: DVec2 = DVec2::new(0.754_877_666, 0.569_840_291);
/// The start counts as this share of a frame, so that a field which dies out has a size.
const START_WEIGHT: f64 = 0.05;

/// A run's `u`, or its velocity, at points and times that all runs of a scene share.
#[derive(Clone)]
pub struct Signature {
    /// Weighted by the root of the time that each stands for.
    values: Vec<f64>,
    start: f64,
}

impl Signature {
    pub fn of(gpu: &Gpu, scene: &Scene, run: &Run) -> Result<Self> {
        let parts = if scene.physics.is_flow() { 1..3 } else { 0..1 };
        let (last, mut before) = (run.frames.len() - 1, 0);
        let (mut values, mut start) = (Vec::new(), 0.0);
        // The first frames all count, since what a rough start leaves is soon gone.
        for index in
            (0..=last).filter(|index| *index < 4 || (last - index) % last.div_ceil(TIMES) == 0)
        {
            // Each time has points of its own, so that some of them meet an error in a corner.
            let shift = index as f64 * SHIFT * scene.size;
            let points = scene.spread_points(POINTS).map(|it| (it + shift) % scene.size);
            let jets = Sampler::new(gpu, &run.mesh, &Vec::from_iter(points))
                .jets(&run.frames[index][0])?;
            let field = jets.iter().flat_map(|jet| &jet[parts.clone()]).map(|&it| f64::from(it));
            if index == 0 {
                start =
                    START_WEIGHT * field.filter(|it| !it.is_nan()).map(|it| it * it).sum::<f64>();
            } else {
                let weight = ((index - std::mem::replace(&mut before, index)) as f64).sqrt();
                values.extend(field.map(|it| weight * it));
            }
        }
        Ok(Self { values, start })
    }

    /// How this run differs from an earlier one, as a share of its norm.
    pub fn change_from(&self, earlier: &Self) -> Change {
        let or_zero = |number: f64| if number.is_nan() { 0.0 } else { number };
        let norm = self.start + self.values.iter().map(|it| or_zero(it * it)).sum::<f64>();
        let change = DVector::from_fn(self.values.len(), |at, _| {
            or_zero(self.values[at] - earlier.values[at])
        });
        let norm = norm.max(change.norm_squared()).max(f64::MIN_POSITIVE).sqrt();
        change / norm
    }
}

/// The least error that a run can have: that which halving its cells would remove at full order.
///
/// It is read from the wavelets between the run's level and the next coarser one, away from solids.
pub fn least_error(scene: &Scene, run: &Run) -> f64 {
    let (mesh, is_flow) = (&run.mesh, scene.physics.is_flow());
    let block = |index: usize| {
        let [x, y] = [2 * (index % (mesh.cells[0] / 2)), 2 * (index / (mesh.cells[0] / 2))];
        let whole = |cell| mesh.in_cell(cell).find(|&it| mesh.shape_of(it).is_whole());
        let four = [whole([x, y])?, whole([x + 1, y])?, whole([x, y + 1])?, whole([x + 1, y + 1])?];
        let sites = four.map(|element| &mesh.elements[element].sites);
        (sites[0][5] == sites[1][3] && sites[0][7] == sites[2][1] && sites[3][0] == sites[0][8])
            .then_some(sites)
    };
    let blocks: Vec<_> = (0..mesh.cells[0] / 2 * (mesh.cells[1] / 2)).filter_map(block).collect();
    let (mut lost, mut whole) = (0.0, 0.0);
    for frame in run.frames[1..].iter().rev().step_by(run.frames.len().div_ceil(5)) {
        let detail = |sites: &[&[u32; 9]; 4]| {
            basis::detail(&sites.map(|it| basis::gather(&frame[0], it)), is_flow)
        };
        for [detail, norm] in blocks.par_iter().map(detail).collect::<Vec<_>>() {
            (lost, whole) = (lost + detail, whole + norm);
        }
    }
    if lost > 0.0 { (lost / whole).sqrt().min(1.0) / FULL_ORDER.exp2() } else { 0.0 }
}
