//! Ever finer runs, until their differences show that the last is within the tolerance.
//!
//! Cells and steps are refined apart, since corners need only the one and long runs the other.

use super::estimate::{Change, Convergence, FULL_ORDER, Signature, least_error};
use super::flow::Pace;
use super::plan::{self, Guess};
use super::run::{Resolution, Run, Watcher};
use super::scene::{MAX_CELLS, MAX_CELLS_ALONG, Physics, Scene};
use crate::error::{Error, Result, refuse};
use crate::gpu::Gpu;
use serde::Serialize;

/// The cells times the solves of a run that nobody asked for by `cells`.
const MAX_WORK: f64 = 4e8;
/// The same, where even that would not reach the tolerance.
const HOPELESS_WORK: f64 = 3e7;
/// f32 counts the steps, and tells the stages of this many apart.
const MAX_STEPS: f64 = 4e6;
/// What a run's frames may take on the host.
const MAX_FRAME_BYTES: f64 = 2.5e9;
/// The usual factor between two runs, and the least and the greatest.
const RATIO: f64 = 1.5;
const RATIOS: [f64; 2] = [1.25, 1.7];
/// The least factor between the steps of two such runs, if they are checked together.
const SHORTER_STEPS: f64 = 1.15;
/// The share of the tolerance that the steps may use.
const TIME_SHARE: f64 = 0.35;
/// Finer cells that change the field by more than this may have brought faster motion.
const NEW_CONTENT: f64 = 0.1;
/// Steps are planned for flow that is this much faster than any so far.
const HEADROOM: f64 = 1.1;
/// Rounding shifts the mean of insulated heat by 4e-8 for each cell that a step diffuses across.
/// This many times the tolerance keeps that to a fifth of it.
const MAX_STIFFNESS: f64 = 5e6;
const MAX_RESTARTS: usize = 6;

/// One of the runs that led to a result.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Attempt {
    /// Its cells along x and y.
    pub cells: [usize; 2],
    /// Its time steps.
    pub steps: usize,
    /// Its relative L2 distance from the run before.
    pub change: Option<f64>,
}

/// The last run, and what is known of its error.
pub struct Outcome {
    pub run: Run,
    /// A cautious estimate, and one that is surely too low.
    pub error: Option<f64>,
    pub least_error: f64,
    pub attempts: Vec<Attempt>,
}

struct Ladder<'a> {
    gpu: &'a Gpu,
    scene: &'a Scene,
    watcher: Watcher<'a>,
    /// The steps a frame that accuracy asks for.
    steps: usize,
    /// The fastest flow so far.
    speed: f64,
    floats: bool,
    attempts: Vec<Attempt>,
}

/// Runs a scene. Without `check`, given cells are run just once.
pub fn climb(gpu: &Gpu, scene: &Scene, check: bool, watcher: Watcher) -> Result<Outcome> {
    let Guess { spacing, time_step, speed } = plan::guess(scene);
    let steps = steps_within(scene, time_step);
    let mut ladder = Ladder {
        gpu,
        scene,
        watcher,
        steps,
        speed: 1.4 * speed,
        floats: scene.floats(),
        attempts: Vec::new(),
    };
    let mut rungs = match scene.cells {
        Some(cells) if check => coarser(cells),
        Some(cells) => vec![cells],
        None => vec![plan::aligned(scene, cells_within(scene, spacing))],
    };
    let finest = if scene.cells.is_some() { rungs[0] } else { scaled(rungs[0], RATIO) };
    if let Some(limit) = ladder.limit_passed(ladder.planned(finest), MAX_WORK) {
        let ([x, y], steps) =
            (finest, ladder.planned(finest).steps_per_frame as f64 * scene.stops() as f64);
        refuse!(
            "end_time: the scene needs {steps:.0} steps on {x} x {y} cells, which is past {limit}"
        );
    }
    let first = rungs.pop().unwrap_or(finest);
    let run = ladder.run_somehow(first, &mut rungs)?;
    if check {
        return ladder.refine(run, rungs);
    }
    Ok(Outcome {
        least_error: least_error(scene, &run),
        run,
        error: None,
        attempts: ladder.attempts,
    })
}

impl Ladder<'_> {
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
            run = self.run_somehow(cells, &mut rungs)?;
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
            let next = self.run_somehow(cells, &mut Vec::new())?;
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
        self.attempts
            .last_mut()
            .into_iter()
            .for_each(|attempt| attempt.change = Some(change.norm()));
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

    /// The steps for these cells.
    fn planned(&self, cells: [usize; 2]) -> Resolution {
        let (scene, speed) = (self.scene, HEADROOM * self.speed);
        let stable = match (scene.physics, self.pace(cells)) {
            (_, Some(pace)) => pace.step(speed, scene.tolerance),
            (Physics::Heat { diffusivity }, _) if self.floats => {
                MAX_STIFFNESS * scene.tolerance * cell_area(scene, cells) / diffusivity
            }
            _ => f64::INFINITY,
        };
        // Runs that only check given cells may take steps as much longer as their cells are.
        let slack = scene
            .cells
            .filter(|_| scene.physics.is_flow())
            .map_or(1.0, |given| ratio(cells, given));
        let longest = scene.time_step.map_or(stable, |given| stable.min(slack * given));
        Resolution { cells, steps_per_frame: self.steps.max(steps_within(scene, longest)), speed }
    }

    fn pace(&self, cells: [usize; 2]) -> Option<Pace> {
        let Physics::Flow { viscosity, .. } = self.scene.physics else { return None };
        Some(Pace { unit: cell_area(self.scene, cells).sqrt(), viscosity })
    }

    fn is_bound_by_cells(&self, run: &Run) -> bool {
        let Resolution { cells, steps_per_frame, speed } = run.resolution;
        let by_cells =
            |pace: Pace| pace.courant_step(speed, self.scene.tolerance) >= pace.viscous_step(speed);
        steps_per_frame > self.steps && self.pace(cells).is_some_and(by_cells)
    }

    /// The limit that a run would pass, with its remedy.
    fn limit_passed(
        &self,
        Resolution { cells, steps_per_frame, .. }: Resolution,
        work: f64,
    ) -> Option<String> {
        let (scene, count) = (self.scene, cells[0] as f64 * cells[1] as f64);
        let steps = steps_per_frame as f64 * scene.stops() as f64;
        let solves = if scene.physics.is_flow() { steps } else { 5.0 * steps };
        let fields = if matches!(scene.physics, Physics::Heat { .. }) { 1.0 } else { 2.0 };
        if steps > MAX_STEPS {
            Some(format!(
                "the limit of {MAX_STEPS} steps; shorten the run, or lengthen any time_step"
            ))
        } else if count > MAX_CELLS as f64 || cells[0].max(cells[1]) > MAX_CELLS_ALONG {
            Some(format!(
                "the limit of {MAX_CELLS} cells, and {MAX_CELLS_ALONG} a side; give fewer `cells`"
            ))
        } else if 64.0 * count * fields * scene.stops() as f64 > MAX_FRAME_BYTES {
            Some(format!(
                "the limit of {} GB of frames; lower output.frames",
                MAX_FRAME_BYTES / 1e9
            ))
        } else if scene.cells.is_none() && count * solves > work {
            Some(format!(
                "the limit of {MAX_WORK:e} cells times solves; shorten the run, or give `cells`"
            ))
        } else {
            None
        }
    }

    /// A whole run. Unstable flow is tried again with shorter steps, and then on finer cells.
    fn run_somehow(&mut self, mut cells: [usize; 2], rungs: &mut Vec<[usize; 2]>) -> Result<Run> {
        let mut reason = String::from("shorter steps did not help; try more `cells`");
        for _ in 0..3 {
            let (speed, mut least) = (self.speed, 1);
            for _ in 0..MAX_RESTARTS {
                let mut resolution = self.planned(cells);
                resolution.steps_per_frame = resolution.steps_per_frame.max(least);
                if let Some(limit) = self.limit_passed(resolution, 2.0 * MAX_WORK) {
                    reason = format!("shorter steps would pass {limit}");
                    break;
                }
                let run = Run::new(self.gpu, self.scene, resolution, self.watcher)?;
                if run.frames.len() > self.scene.stops() {
                    let steps = resolution.steps_per_frame * self.scene.stops();
                    self.attempts.push(Attempt { cells, steps, change: None });
                    self.speed = run.speed;
                    return Ok(run);
                } else if !self.scene.physics.is_flow() {
                    let time =
                        self.scene.end_time * run.frames.len() as f64 / self.scene.stops() as f64;
                    refuse!(
                        "the field is not finite at t = {time:.4}; check that the expressions are"
                    );
                }
                // A speed that leapt up after the start tells of a blow-up, not of the flow.
                let believed = if run.frames.len() == 1 {
                    1e3 * self.speed + run.speed.min(1e9)
                } else {
                    2.0 * self.speed
                };
                self.speed = 1.15 * run.speed.min(believed).max(self.speed);
                least = resolution.steps_per_frame + 1;
            }
            self.speed = speed;
            match self.scene.cells {
                Some(_) if rungs.is_empty() => break,
                Some(_) => cells = rungs.pop().unwrap_or(cells),
                None => cells = scaled(cells, RATIO),
            }
        }
        let [x, y] = cells;
        Err(Error::Input(format!(
            "cells: the flow does not stay bounded on {x} x {y} cells, and {reason}"
        )))
    }
}

/// The fewest steps a frame that are no longer than this.
fn steps_within(scene: &Scene, longest: f64) -> usize {
    (scene.end_time / scene.stops() as f64 / longest - 1e-6).ceil().clamp(1.0, 1e12) as usize
}

fn cells_within(scene: &Scene, spacing: f64) -> [usize; 2] {
    (scene.size / spacing - 0.25).ceil().min(glam::DVec2::splat(1e9)).as_usizevec2().into()
}

fn cell_area(scene: &Scene, [x, y]: [usize; 2]) -> f64 {
    scene.size.element_product() / (x as f64 * y as f64)
}

fn scaled(cells: [usize; 2], ratio: f64) -> [usize; 2] {
    cells.map(|along| (along as f64 * ratio).round().max(1.0) as usize)
}

fn ratio(coarse: [usize; 2], fine: [usize; 2]) -> f64 {
    (fine[0] as f64 * fine[1] as f64 / (coarse[0] as f64 * coarse[1] as f64)).sqrt()
}

/// Given cells, and up to two coarser ones that show how they converge.
fn coarser(cells: [usize; 2]) -> Vec<[usize; 2]> {
    let mut rungs: Vec<_> = (0..3).map(|rung| scaled(cells, 1.6_f64.powi(-rung))).collect();
    rungs.dedup();
    rungs
}
