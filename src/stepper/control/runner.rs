//! Runs on any cells, with steps that keep them stable and within the limits.

use super::plan::Guess;
use super::{ratio, scaled};
use crate::error::{Result, refuse};
use crate::gpu::Gpu;
use crate::stepper::course::{Resolution, Watcher};
use crate::stepper::flow::Pace;
use crate::stepper::run::Run;
use crate::stepper::scene::{MAX_CELLS, MAX_CELLS_ALONG, Physics, Scene};
use serde::Serialize;

/// The cells times the solves of a run that nobody asked for by `cells`.
pub const MAX_WORK: f64 = 4e8;
/// f32 counts the steps, and tells the stages of this many apart.
const MAX_STEPS: f64 = 4e6;
/// What a run's frames may take on the host.
pub const MAX_FRAME_BYTES: f64 = 2.5e9;
/// Steps are planned for flow that is this much faster than any so far.
const HEADROOM: f64 = 1.1;
/// Rounding shifts the mean of insulated heat by 4e-8 for each cell that a step diffuses across.
/// This many times the tolerance keeps that to a fifth of it.
const MAX_STIFFNESS: f64 = 5e6;
/// Each restart of a flow that outran its steps expects it to be this much faster again.
const RESTARTS: [f64; 8] = [1.15, 1.3, 1.7, 2.5, 4.0, 4.0, 4.0, 4.0];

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

pub struct Runner<'a> {
    pub gpu: &'a Gpu,
    pub scene: &'a Scene,
    /// The steps a frame that accuracy asks for.
    pub steps: usize,
    pub attempts: Vec<Attempt>,
    watcher: Watcher<'a>,
    /// The fastest flow so far.
    speed: f64,
    floats: bool,
}

impl<'a> Runner<'a> {
    pub fn new(gpu: &'a Gpu, scene: &'a Scene, guess: &Guess, watcher: Watcher<'a>) -> Self {
        let (steps, attempts) = (steps_within(scene, guess.time_step), Vec::new());
        // A speed counts both axes, and obstacles add to it.
        Self {
            gpu,
            scene,
            steps,
            attempts,
            watcher,
            speed: 1.4 * guess.speed,
            floats: scene.floats(),
        }
    }

    /// The steps for these cells.
    pub fn planned(&self, cells: [usize; 2]) -> Resolution {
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

    /// Whether finer cells will need shorter steps than a run's, whatever its accuracy.
    pub fn is_bound_by_cells(&self, run: &Run) -> bool {
        let (scene, Resolution { cells, steps_per_frame, speed }) = (self.scene, run.resolution);
        self.pace(cells).is_some_and(|pace| {
            let courant = pace.courant_step(speed, scene.tolerance);
            let fixed =
                scene.cells.is_none() && scene.time_step.is_some_and(|given| given < courant);
            steps_per_frame > self.steps && courant >= pace.viscous_step(speed) && !fixed
        })
    }

    /// The limit that a run would pass, with its remedy.
    pub fn limit_passed(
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

    /// A whole run. If flow stays unstable on some cells, it goes on to finer ones: the last of
    /// `rungs`, if the scene gives its cells.
    pub fn run(&mut self, mut cells: [usize; 2], rungs: &mut Vec<[usize; 2]>) -> Result<Run> {
        let (speed, mut tries) = (self.speed, 1..=3);
        loop {
            let reason = match self.run_stably(cells)? {
                Ok(run) => return Ok(run),
                Err(reason) => reason,
            };
            let finer = if self.scene.cells.is_some() {
                rungs.pop()
            } else {
                tries.next().map(|_| scaled(cells, 1.5))
            };
            let Some(finer) = finer else {
                refuse!(
                    "cells: the flow does not stay bounded on {} x {} cells, and {reason}",
                    cells[0],
                    cells[1]
                );
            };
            (cells, self.speed) = (finer, speed);
        }
    }

    /// A whole run, on steps as short as that takes, or else why there is none.
    fn run_stably(&mut self, cells: [usize; 2]) -> Result<std::result::Result<Run, String>> {
        let scene = self.scene;
        for growth in RESTARTS {
            let resolution = self.planned(cells);
            if let Some(limit) = self.limit_passed(resolution, 2.0 * MAX_WORK) {
                return Ok(Err(format!("shorter steps would pass {limit}")));
            }
            let run = Run::new(self.gpu, scene, resolution, self.watcher)?;
            if run.frames.len() > scene.stops() {
                let steps = resolution.steps_per_frame * scene.stops();
                self.attempts.push(Attempt { cells, steps, change: None });
                self.speed = run.speed;
                return Ok(Ok(run));
            } else if !scene.physics.is_flow() {
                let time = scene.end_time * run.frames.len() as f64 / scene.stops() as f64;
                refuse!(
                    "the field is not finite by t = {time:.4}; keep the expressions finite at all times"
                );
            }
            self.speed = growth * run.speed;
        }
        Ok(Err("shorter steps did not help; give more `cells`, or raise the viscosity".into()))
    }
}

/// The fewest steps a frame that are no longer than this.
fn steps_within(scene: &Scene, longest: f64) -> usize {
    (scene.end_time / scene.stops() as f64 / longest - 1e-6).ceil().clamp(1.0, 1e12) as usize
}

fn cell_area(scene: &Scene, [x, y]: [usize; 2]) -> f64 {
    scene.size.element_product() / (x as f64 * y as f64)
}
