//! Running a scene with a network.

use super::range::{MAX_COURANT, Range};
use super::start;
use super::stepping::Stepping;
use super::weights::Weights;
use crate::error::{Result, refuse};
use crate::gpu::Gpu;
use crate::stepper::basis::Row;
use crate::stepper::course::{Resolution, Stage, Watcher, march};
use crate::stepper::flow::pressure;
use crate::stepper::frames::{Frame, Frames, Maker};
use crate::stepper::mesh::Mesh;
use crate::stepper::scene::{Pde, Physics, Scene};
use crate::stepper::space::Space;
use glam::DVec2;

/// Flow that outruns its steps starts again with shorter ones, this often at most.
const TRIES: usize = 6;
/// How much faster flow gets round an obstacle than it is given, as a rule.
const SPEEDING: f64 = 1.4;

/// A finished run of a network.
pub struct Rollout {
    pub resolution: Resolution,
    /// The whole domain's. The fields go on through the solids.
    pub mesh: Mesh,
    pub frames: Vec<Frame>,
    pub step_seconds: f64,
    /// For each obstacle and step, over the density. NaN for one that touches the domain's sides.
    pub forces: Vec<Vec<DVec2>>,
}

pub fn roll_out(gpu: &Gpu, scene: &Scene, weights: &Weights, watcher: Watcher) -> Result<Rollout> {
    let (trained, wanted) = (weights.card.equation, Pde::from(scene.physics));
    if trained != wanted {
        let (trained, wanted) = (trained.name(), wanted.name());
        refuse!(
            "equation: the weights step {trained}, not {wanted}; leave them out, or give others"
        );
    }
    let range = Range::new(scene)?;
    let cells = range.cells()?;
    let is_flow = wanted == Pde::Flow;
    let mut resolution =
        range.resolution(cells, if is_flow { SPEEDING } else { 1.0 } * range.speed)?;
    let (whole, start) = (scene.without_solids(), start::values(gpu, scene, cells)?);
    let mesh = Mesh::new(&whole, cells)?;
    if !start.iter().all(|it| it.is_finite()) {
        refuse!("initial: it is not finite everywhere in the open; keep it so");
    } else if is_flow {
        let fastest = start.iter().map(|it| it.length()).fold(resolution.speed, f64::max);
        resolution = range.resolution(cells, fastest)?;
    }

    let maker = Maker::Network(weights.card.typical_error);
    let blank = Frames { scene, mesh: &mesh, stops: &[], has_pressure: false, maker };
    for _ in 0..TRIES {
        let steps = scene.stops() * resolution.steps_per_frame;
        watcher(&Stage { cells, steps, done: 0.0, frames: blank });
        let time_step = scene.end_time / steps as f64;
        let mut stepping = Stepping::new(gpu, (scene, &mesh), weights, time_step, &start)?;
        let (mut frames, step_seconds) = march(&mut stepping, blank, resolution, watcher)?;
        let reactions = stepping.reactions;
        if frames.len() > scene.stops() {
            let mut forces = Vec::new();
            if let (Some(reactions), Physics::Flow { viscosity, .. }) = (reactions, scene.physics) {
                let pushes = |frame: usize| -> &[(usize, Row)] { &reactions.pushes[frame] };
                pressure::solve(&Space::new(gpu, &whole, &mesh), viscosity, &mut frames, &pushes)?;
                forces = reactions.forces;
                for obstacle in scene.obstacles_at_sides() {
                    forces[obstacle].fill(DVec2::NAN);
                }
            }
            return Ok(Rollout { resolution, mesh, frames, step_seconds, forces });
        }
        let outran = |speed: &f64| speed * time_step > MAX_COURANT * mesh.unit();
        let Some(speed) = reactions.map(|it| it.speed).filter(outran) else { break };
        resolution = range.resolution(cells, SPEEDING * speed).or_else(|error| {
            refuse!("the network's flow reached a speed of {speed:.3e}, or diverged. {error}")
        })?;
    }
    refuse!("the network diverged; give other `cells` or weights, or use --solver galerkin")
}
