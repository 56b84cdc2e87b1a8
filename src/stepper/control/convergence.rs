//! A run's error, from how it differs from coarser ones.

use crate::stepper::scene::Scene;
use nalgebra::DVector;

/// The order of the basis.
pub const FULL_ORDER: f64 = 6.0;
/// Runs that differ by more than this show no order.
const UNRESOLVED: f64 = 0.3;
/// Roache's factor of safety for three grids.
const SAFETY: f64 = 1.25;

/// The difference of two runs at many points. Its length is their relative L2 distance, or gap.
pub type Change = DVector<f64>;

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
