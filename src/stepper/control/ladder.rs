//! Ever finer runs, until their differences show that the last is within the tolerance.
//!
//! Cells and steps are refined apart, since corners need only the one and long runs the other.

use super::convergence::{Change, Convergence, FULL_ORDER};
use super::measure::{Signature, least_error};
use super::runner::{Attempt, MAX_WORK, Runner};
use super::{plan, ratio, scaled};
use crate::error::{Result, refuse};
use crate::gpu::Gpu;
use crate::stepper::course::{Resolution, Watcher};
use crate::stepper::run::Run;
use crate::stepper::scene::Scene;

/// What stands for [`MAX_WORK`] where even that would not reach the tolerance.
const HOPELESS_WORK: f64 = 3e7;
/// The usual factor between two runs, and the least and the greatest.
const RATIO: f64 = 1.5;
const RATIOS: [f64; 2] = [1.25, 1.7];
/// The least factor between the steps of two such runs, if they are checked together.
const SHORTER_STEPS: f64 = 1.15;
/// The share of the tolerance that the steps may use.
const TIME_SHARE: f64 = 0.35;
/// Finer cells that change the field by more than this may have brought faster motion.
const NEW_CONTENT: f64 = 0.1;

/// The last run, and what is known of its error.
pub struct Outcome {
    pub run: Run,
    /// A cautious estimate, and one that is surely too low.
    pub error: Option<f64>,
    pub least_error: f64,
    pub attempts: Vec<Attempt>,
}

/// Runs a scene. Without `check` it is run just once.
pub fn climb(gpu: &Gpu, scene: &Scene, check: bool, watcher: Watcher) -> Result<Outcome> {
    let guess = plan::guess(scene);
    let mut runner = Runner::new(gpu, scene, &guess, watcher);
    if !check && scene.time_step.is_some() {
        runner.steps = 1;
    }
    let guessed = (scene.size / guess.spacing - 0.25).ceil().min(glam::DVec2::splat(1e9));
    let guessed = plan::aligned(scene, guessed.as_usizevec2().into());
    let needed =
        runner.planned(scene.cells.unwrap_or_else(|| plan::aligned(scene, scaled(guessed, RATIO))));
    if let Some(limit) = runner.limit_passed(needed, MAX_WORK) {
        let ([x, y], steps) = (needed.cells, needed.steps_per_frame as f64 * scene.stops() as f64);
        refuse!(
            "end_time: the scene needs {steps:.0} steps on {x} x {y} cells, which is past {limit}"
        );
    }
    if !check {
        let run = runner.run(needed.cells, &mut Vec::new())?;
        return Ok(Outcome {
            least_error: least_error(scene, &run),
            run,
            error: None,
            attempts: runner.attempts,
        });
    }
    let mut rungs = scene.cells.map(coarser).unwrap_or_default();
    let run = runner.run(rungs.pop().unwrap_or(guessed), &mut rungs)?;
    runner.refine(run, rungs)
}

impl Runner<'_> {
    /// `rungs` are the finer cells that are still to come, last first, if they are given.
    fn refine(mut self, mut run: Run, mut rungs: Vec<[usize; 2]>) -> Result<Outcome> {
        let (scene, tolerance) = (self.scene, self.scene.tolerance);
        let mut signature = Signature::of(self.gpu, scene, &run)?;
        let (mut space, mut time_error) = (Convergence::in_space(scene), None);
        // Steps that must shrink with the cells are checked along with them.
        let together = self.is_bound_by_cells(&run);
        loop {
            if time_error.is_none() && !together {
                time_error = Some(self.refine_steps(&mut run, &mut signature)?);
            }
            let (least, in_time) = (least_error(scene, &run), time_error.unwrap_or(0.0));
            let error = space.error().max(least) + in_time;
            let next = match scene.cells {
                Some(_) => rungs.pop(),
                None if error <= tolerance && space.is_credible() => None,
                None => self.finer(&run, &space, (tolerance - in_time).max(tolerance / 2.0)),
            };
            let Some(cells) = next else {
                // Flows drift out of phase until the cells are nearly enough, and then agree at once.
                let telling = space.last_gap().filter(|_| !scene.physics.is_flow());
                let optimistic = telling.map_or(0.0, |_| space.error_at(FULL_ORDER));
                let error = error.is_finite().then_some(error.min(1.0));
                return Ok(Outcome {
                    run,
                    error,
                    least_error: least.max(optimistic),
                    attempts: self.attempts,
                });
            };
            let coarser = run.resolution.cells;
            if together {
                self.steps = (run.resolution.steps_per_frame as f64 * SHORTER_STEPS) as usize;
            }
            drop(run);
            run = self.run(cells, &mut rungs)?;
            let gap = space
                .push(ratio(coarser, run.resolution.cells), self.compare(&run, &mut signature)?);
            time_error = time_error.filter(|_| gap < NEW_CONTENT);
        }
    }

    /// Shortens the steps until they are within their share of the tolerance, and gives their error.
    fn refine_steps(&mut self, run: &mut Run, signature: &mut Signature) -> Result<f64> {
        let (allowed, mut time) = (TIME_SHARE * self.scene.tolerance, Convergence::in_time());
        loop {
            let Resolution { cells, steps_per_frame: before, speed } = run.resolution;
            let wanted = time
                .last_gap()
                .map_or(RATIO, |_| (time.error() / allowed).powf(0.3).clamp(RATIO, 3.0));
            let finer = Resolution {
                cells,
                steps_per_frame: (before as f64 * wanted).ceil() as usize,
                speed,
            };
            let stalled = time.order() < 1.0 && time.error() < 1e-4;
            if stalled || self.limit_passed(finer, MAX_WORK).is_some() {
                return Ok(time.error().min(1.0));
            }
            self.steps = finer.steps_per_frame;
            let next = self.run(cells, &mut Vec::new())?;
            let mut latest = signature.clone();
            let ratio = next.resolution.steps_per_frame as f64 / before as f64;
            let gap = time.push(ratio, self.compare(&next, &mut latest)?);
            if gap + time.error() <= allowed {
                // The longer steps were enough, so later runs keep them.
                self.steps = before;
                return Ok(gap + time.error());
            }
            (*run, *signature) = (next, latest);
            if time.error() <= allowed {
                return Ok(time.error());
            }
        }
    }

    /// The change from the signature to a new run, whose own replaces it.
    fn compare(&mut self, run: &Run, signature: &mut Signature) -> Result<Change> {
        let before = std::mem::replace(signature, Signature::of(self.gpu, self.scene, run)?);
        let change = signature.change_from(&before);
        if let Some(attempt) = self.attempts.last_mut() {
            attempt.change = Some(change.norm());
        }
        Ok(change)
    }

    /// The next cells on the way to an error, unless they are past the limits.
    fn finer(&self, run: &Run, space: &Convergence, goal: f64) -> Option<[usize; 2]> {
        let cells = run.resolution.cells;
        let within = |ratio: f64, work: f64| {
            Some(plan::aligned(self.scene, scaled(cells, ratio)))
                .filter(|&finer| self.limit_passed(self.planned(finer), work).is_none())
        };
        let Some(gap) = space.last_gap() else { return within(RATIO, MAX_WORK) };
        // Far from the answer, errors fall faster than their gaps show.
        let order = if gap > NEW_CONTENT { space.best_order() } else { space.order().max(1.0) };
        let needed = (1.4 * space.error_at(order) / goal).powf(order.recip());
        let work = if within(needed.sqrt(), MAX_WORK).is_some() { MAX_WORK } else { HOPELESS_WORK };
        let needed = needed.max(RATIOS[0]);
        let steps = (needed.ln() / RATIOS[1].ln()).ceil();
        let ratio = if space.is_observed() { needed.powf(steps.recip()) } else { RATIO };
        within(ratio, work).or_else(|| within(RATIOS[0], work))
    }
}

/// Given cells, and up to two coarser ones that show how they converge.
fn coarser(cells: [usize; 2]) -> Vec<[usize; 2]> {
    let mut rungs: Vec<_> = (0..3).map(|rung| scaled(cells, 1.6_f64.powi(-rung))).collect();
    rungs.dedup();
    rungs
}
