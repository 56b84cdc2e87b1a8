//! A run's error, from how it differs from coarser runs and from its own finest wavelets.

use super::basis;

use super::run::Run;
use super::sampler::Sampler;
use super::scene::Scene;
use crate::error::Result;
use crate::gpu::Gpu;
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
/// The order of the basis.
pub const FULL_ORDER: f64 = 6.0;
/// Runs that differ by more than this show no order.
pub const UNRESOLVED: f64 = 0.3;
/// Roache's factor of safety for three grids.
const SAFETY: f64 = 1.25;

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
            let jets = Sampler::new(gpu, &run.mesh, &Vec::from_iter(points))?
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

/// The difference of two signatures. Its length is the runs' relative L2 distance, or gap.
pub type Change = DVector<f64>;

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

/// The gaps between ever finer runs, in space or in time.
pub struct Convergence {
    /// By what factor each run was finer than the one before, and how far it was from it.
    steps: Vec<(f64, f64)>,
    /// The order that is taken before one can be seen, and the most that is believed.
    orders: [f64; 2],
    /// The last change, and how much of it carried on the one before.
    change: Option<Change>,
    coherence: f64,
    /// Whether errors depend on where in its cell a corner falls, so that two runs can agree by luck.
    erratic: bool,
    /// The ratio and the gap from the last run but two.
    long_step: Option<(f64, f64)>,
}

impl Convergence {
    pub fn in_space(scene: &Scene) -> Self {
        // At a solid's corner the field is singular, and smooth parts can mask how slowly it settles.
        let erratic = !scene.corners().is_empty();
        Self { erratic, ..Self::new(if erratic { [1.0, 1.5] } else { [1.5, 4.0] }) }
    }

    pub fn in_time() -> Self {
        Self::new([2.5, 4.0])
    }

    fn new(orders: [f64; 2]) -> Self {
        Self {
            steps: Vec::new(),
            orders,
            change: None,
            coherence: 1.0,
            erratic: false,
            long_step: None,
        }
    }

    /// Adds a run that is finer by `ratio`, and gives its gap.
    pub fn push(&mut self, ratio: f64, change: Change) -> f64 {
        let gap = change.norm();
        if let (Some(before), Some((earlier, _))) = (&self.change, self.steps.last()) {
            self.long_step = Some((earlier * ratio, (&change + before).norm()));
            self.coherence = (change.dot(before) / (gap * before.norm())).abs().min(1.0);
        }
        self.change = Some(change);
        self.steps.push((ratio, gap));
        gap
    }

    pub fn is_observed(&self) -> bool {
        self.steps.len() > 1
    }

    /// Whether there are enough runs to rely on the error.
    pub fn is_credible(&self) -> bool {
        !self.erratic || self.is_observed()
    }

    pub fn last_gap(&self) -> Option<f64> {
        self.steps.last().map(|step| step.1)
    }

    /// The order that may be hoped for while the cells are still too coarse to show one.
    pub fn best_order(&self) -> f64 {
        self.orders[1] + 1.0
    }

    /// The power of the spacing that explains the last two gaps.
    pub fn order(&self) -> f64 {
        let [.., (earlier, wide), (later, narrow)] = self.steps[..] else { return self.orders[0] };
        let explains = |order: &f64| {
            wide * (later.powf(*order) - 1.0)
                >= narrow * later.powf(*order) * (earlier.powf(*order) - 1.0)
        };
        let orders = (5..=(10.0 * self.orders[1]) as u32).map(|tenths| f64::from(tenths) / 10.0);
        orders.take_while(explains).last().unwrap_or(0.5)
    }

    /// The finest run's error, if it falls at this order.
    ///
    /// The changes still to come add up in full where they keep their direction, as Richardson
    /// has it, and in squares where each is new, as the ripples at a jump are.
    pub fn error_at(&self, order: f64) -> f64 {
        let beyond = |&(ratio, gap): &(f64, f64)| {
            let (gain, steady) = (ratio.powf(order), self.coherence);
            gap * (steady / (gain - 1.0).powi(2) + (1.0 - steady) / (gain * gain - 1.0)).sqrt()
        };
        let long_step = self.long_step.iter().filter(|it| self.erratic && it.1 < UNRESOLVED);
        self.steps
            .last()
            .into_iter()
            .chain(long_step)
            .map(beyond)
            .reduce(f64::max)
            .unwrap_or(f64::INFINITY)
    }

    pub fn error(&self) -> f64 {
        match self.last_gap() {
            Some(gap) if gap > UNRESOLVED => gap,
            _ => SAFETY * self.error_at(self.order()),
        }
    }
}
