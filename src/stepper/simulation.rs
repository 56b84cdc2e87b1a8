//! Running a scene, and its result.

use super::control::{self, Attempt, Outcome};
use super::flow::pressure;
use super::frames::Frames;
use super::run::{Run, Stage};
use super::scene::{Physics, Scene};
use super::space::Space;
use crate::error::Result;
use crate::gpu::Gpu;
use serde::Serialize;
use std::time::Instant;

/// How a scene is run, beyond what it says itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SimulateOptions {
    /// Whether to compare runs to estimate the error. Without it nothing is refined.
    pub check: bool,
}

impl Default for SimulateOptions {
    fn default() -> Self {
        Self { check: true }
    }
}

/// A finished simulation.
pub struct Simulation {
    /// Its resolution and its error.
    pub summary: Summary,
    /// For flow: the force on each obstacle at the end of each step, per unit depth.
    pub forces: Vec<Vec<[f64; 2]>>,
    pub(super) scene: Scene,
    run: Run,
}

/// What `summary.json` holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// `"wave"`, `"heat"` or `"flow"`.
    pub equation: &'static str,
    /// What made the fields.
    pub solver: &'static str,
    /// The cells along x and y.
    pub cells: [usize; 2],
    /// The length of a step.
    pub time_step: f64,
    /// Their number.
    pub steps: usize,
    /// The frames after time 0.
    pub frames: usize,
    /// The scene's.
    pub end_time: f64,
    /// The scene's.
    pub tolerance: f64,
    /// The relative L2 error of `u`, or of the velocity, over the open domain and the whole run.
    pub error_estimate: Option<f64>,
    /// Whether refinement stopped above the tolerance, or given cells are surely above it.
    pub missed_tolerance: bool,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// Every run that was finished.
    pub runs: Vec<Attempt>,
    /// The time that all of them took.
    pub seconds: f64,
    /// The adapter's name.
    pub adapter: String,
}

/// Runs a scene, choosing whatever it leaves out so that it meets its tolerance.
pub fn simulate(gpu: &Gpu, scene: &Scene) -> Result<Simulation> {
    simulate_with(gpu, scene, &SimulateOptions::default(), &|_| ())
}

/// The same with options, telling `watcher` how it goes.
pub fn simulate_with(
    gpu: &Gpu,
    scene: &Scene,
    options: &SimulateOptions,
    watcher: &dyn Fn(&Stage),
) -> Result<Simulation> {
    let start = Instant::now();
    let Outcome { mut run, error, least_error, attempts } =
        control::climb(gpu, scene, options.check, watcher)?;
    let steps = scene.stops() * run.resolution.steps_per_frame;
    let mut forces = Vec::new();
    if let Physics::Flow { viscosity, density } = scene.physics {
        let space = Space::new(gpu, scene, &run.mesh);
        pressure::solve(&space, viscosity, &mut run.frames)?;
        let pressures: Vec<_> = run.frames.iter().map(|frame| &frame[1]).collect();
        for series in run.reactions.forces(&space, &pressures, steps) {
            forces.push(series.into_iter().map(|force| (density * force).into()).collect());
        }
    }
    let chosen = scene.cells.is_none() && options.check;
    let judged = if chosen { error.unwrap_or(f64::INFINITY) } else { least_error };
    let mut summary = Summary {
        equation: scene.physics.name(),
        solver: "galerkin",
        cells: run.resolution.cells,
        time_step: scene.end_time / steps as f64,
        steps,
        frames: scene.frames,
        end_time: scene.end_time,
        tolerance: scene.tolerance,
        error_estimate: error,
        missed_tolerance: judged > scene.tolerance,
        warnings: Vec::new(),
        runs: attempts,
        seconds: start.elapsed().as_secs_f64(),
        adapter: gpu.adapter().name.clone(),
    };
    summary.warnings = warnings(scene, &summary, least_error);
    Ok(Simulation { summary, forces, scene: scene.clone(), run })
}

fn warnings(scene: &Scene, summary: &Summary, least_error: f64) -> Vec<String> {
    let Summary { cells: [x, y], tolerance, time_step, .. } = *summary;
    let (error, mut warnings) = (summary.error_estimate.unwrap_or(least_error), Vec::new());
    if error > tolerance || summary.missed_tolerance {
        let verdict = if summary.missed_tolerance { "is not met" } else { "may not be met" };
        let remedy = match scene.cells {
            Some(_) => "give more cells, or leave them out",
            None => {
                "refinement stopped at its cap; smooth the data or the corners, shorten the run, or give more cells"
            }
        };
        warnings.push(format!("the tolerance of {tolerance} {verdict}: the error is about {error:.1e} on {x} x {y} cells; {remedy}"));
    }
    // Fitting steps between the frames shortens them too, and that is no news.
    let between_stops = scene.end_time / scene.stops() as f64;
    if let Some(given) = scene
        .time_step
        .filter(|given| between_stops / time_step > (between_stops / given).ceil() + 0.5)
    {
        warnings.push(format!("time_step = {given} is too long to be stable and accurate; a shorter step of {time_step:.3e} was taken"));
    }
    warnings
}

impl Simulation {
    /// What was simulated.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Its fields.
    pub fn frames(&self) -> Frames<'_> {
        Frames {
            scene: &self.scene,
            mesh: &self.run.mesh,
            stops: &self.run.frames,
            has_pressure: true,
        }
    }
}
