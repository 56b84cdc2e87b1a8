//! Running a scene, and its result.

use super::control::{self, Attempt, Outcome};
use super::course::{Resolution, Stage, Watcher};
use super::flow::pressure;
use super::frames::{Frame, Frames, Maker};
use super::mesh::Mesh;
use super::neural::{Rollout, Weights, roll_out};
use super::scene::{Physics, Scene, boundary_name};
use super::space::Space;
use crate::error::{Result, refuse};
use crate::gpu::Gpu;
use glam::DVec2;
use serde::Serialize;
use std::time::Instant;

/// How a scene is run, beyond what it says itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SimulateOptions {
    /// Whether to compare runs to estimate the error. Without it nothing is refined.
    pub check: bool,
    /// What steps the fields.
    pub solver: Solver,
}

/// What steps the fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Solver {
    /// Galerkin's method, to the scene's tolerance.
    #[default]
    Galerkin,
    /// A network with these weights, or with those that come with vekua. It lets obstacles move,
    /// and is not bound by the tolerance.
    Network(Option<Weights>),
}

impl Default for SimulateOptions {
    fn default() -> Self {
        Self { check: true, solver: Solver::Galerkin }
    }
}

/// A finished simulation.
pub struct Simulation {
    /// Its resolution and its error.
    pub summary: Summary,
    /// For flow: the force on each obstacle at the end of each step, per unit depth.
    pub forces: Vec<Vec<[f64; 2]>>,
    pub(super) scene: Scene,
    mesh: Mesh,
    stops: Vec<Frame>,
    maker: Maker,
}

/// What `summary.json` holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// `"wave"`, `"heat"` or `"flow"`.
    pub equation: &'static str,
    /// What made the fields: `"galerkin"` or `"network"`.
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
    /// A network's median error of that kind, as measured on other scenes when it was trained.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub typical_error: Option<f64>,
    /// Whether refinement stopped above the tolerance, or given cells are surely above it.
    pub missed_tolerance: bool,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// Every run that was finished.
    pub runs: Vec<Attempt>,
    /// The time that all of them took.
    pub seconds: f64,
    /// The median time of one step of the last run, without set-up or outputs.
    pub step_seconds: f64,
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
    let mut simulation = match &options.solver {
        Solver::Galerkin => by_galerkin(gpu, scene, options.check, watcher),
        Solver::Network(Some(weights)) => by_network(gpu, scene, weights, watcher),
        Solver::Network(None) => {
            by_network(gpu, scene, &Weights::shipped(scene.physics.into())?, watcher)
        }
    }?;
    simulation.summary.seconds = start.elapsed().as_secs_f64();
    Ok(simulation)
}

fn by_galerkin(gpu: &Gpu, scene: &Scene, check: bool, watcher: Watcher) -> Result<Simulation> {
    if let Some(mover) = scene.movers.first() {
        let name = boundary_name(mover.boundary());
        refuse!("{name}: the Galerkin solver's obstacles cannot move; use --solver network");
    }
    let Outcome { mut run, error, least_error, attempts } =
        control::climb(gpu, scene, check, watcher)?;
    let mut summary = Summary::of(gpu, scene, "galerkin", run.resolution, run.step_seconds);
    let mut forces = Vec::new();
    if let Physics::Flow { viscosity, .. } = scene.physics {
        let space = Space::new(gpu, scene, &run.mesh);
        pressure::solve(&space, viscosity, &mut run.frames, &|_| &[])?;
        let pressures: Vec<_> = run.frames.iter().map(|frame| &frame[1]).collect();
        forces = run.reactions.forces(&space, &pressures, summary.steps);
    }
    let chosen = scene.cells.is_none() && check;
    let judged = if chosen { error.unwrap_or(f64::INFINITY) } else { least_error };
    (summary.error_estimate, summary.runs) = (error, attempts);
    summary.missed_tolerance = judged > scene.tolerance;
    summary.warnings = warnings(scene, &summary, least_error);
    let (forces, scene) = (with_density(scene, forces), scene.clone());
    Ok(Simulation {
        summary,
        forces,
        scene,
        mesh: run.mesh,
        stops: run.frames,
        maker: Maker::Solver,
    })
}

fn by_network(gpu: &Gpu, scene: &Scene, weights: &Weights, watcher: Watcher) -> Result<Simulation> {
    let Rollout { resolution, mesh, frames, step_seconds, forces } =
        roll_out(gpu, scene, weights, watcher)?;
    let mut summary = Summary::of(gpu, scene, "network", resolution, step_seconds);
    summary.typical_error = weights.card().typical_error;
    summary.runs = vec![Attempt { cells: summary.cells, steps: summary.steps, change: None }];
    summary.warnings.extend(shortened_step(scene, summary.time_step));
    if let Some(obstacle) = forces.iter().position(|series| series[0].is_nan()) {
        summary.warnings.push(format!(
            "the network gives no force on a solid that reaches the domain's sides, such as obstacle {}; \
             --solver galerkin does",
            obstacle + 1
        ));
    }
    let (forces, maker) = (with_density(scene, forces), Maker::Network(summary.typical_error));
    Ok(Simulation { summary, forces, scene: scene.clone(), mesh, stops: frames, maker })
}

fn with_density(scene: &Scene, forces: Vec<Vec<DVec2>>) -> Vec<Vec<[f64; 2]>> {
    let Physics::Flow { density, .. } = scene.physics else { return Vec::new() };
    let scaled =
        |series: Vec<DVec2>| series.into_iter().map(|force| (density * force).into()).collect();
    forces.into_iter().map(scaled).collect()
}

impl Summary {
    /// Of a run about whose error nothing is known yet.
    fn of(
        gpu: &Gpu,
        scene: &Scene,
        solver: &'static str,
        resolution: Resolution,
        step_seconds: f64,
    ) -> Self {
        let steps = scene.stops() * resolution.steps_per_frame;
        Self {
            equation: scene.physics.name(),
            solver,
            cells: resolution.cells,
            time_step: scene.end_time / steps as f64,
            steps,
            frames: scene.frames,
            end_time: scene.end_time,
            tolerance: scene.tolerance,
            error_estimate: None,
            typical_error: None,
            missed_tolerance: false,
            warnings: Vec::new(),
            runs: Vec::new(),
            seconds: 0.0,
            step_seconds,
            adapter: gpu.adapter().name.clone(),
        }
    }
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
    warnings.extend(shortened_step(scene, time_step));
    warnings
}

fn shortened_step(scene: &Scene, time_step: f64) -> Option<String> {
    // Fitting steps between the frames shortens them too, and that is no news.
    let between_stops = scene.end_time / scene.stops() as f64;
    let too_long = |given: &f64| between_stops / time_step > (between_stops / given).ceil() + 0.5;
    scene.time_step.filter(too_long).map(|given| {
        format!("time_step = {given} is too long to be stable and accurate; a shorter step of {time_step:.3e} was taken")
    })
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
            mesh: &self.mesh,
            stops: &self.stops,
            has_pressure: true,
            maker: self.maker,
        }
    }
}
