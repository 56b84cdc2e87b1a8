//! One run of the Galerkin solver, at one resolution.

use super::course::{Resolution, Stage, Stepper, Watcher, march};
use super::flow::{Flow, Reactions};
use super::frames::{Frame, Frames, Maker};
use super::linear::Linear;
use super::mesh::Mesh;
use super::scene::{Physics, Scene};
use super::space::Space;
use crate::error::Result;
use crate::gpu::Gpu;

pub struct Run {
    pub resolution: Resolution,
    pub mesh: Mesh,
    /// At time 0 and each stop, as far as the run stayed stable.
    pub frames: Vec<Frame>,
    pub step_seconds: f64,
    /// Of flow: the greatest speed, and the walls' reactions.
    pub speed: f64,
    pub reactions: Reactions,
}

impl Run {
    pub fn new(gpu: &Gpu, scene: &Scene, resolution: Resolution, watcher: Watcher) -> Result<Self> {
        let mesh = Mesh::new(scene, resolution.cells)?;
        let space = Space::new(gpu, scene, &mesh);
        let steps = scene.stops() * resolution.steps_per_frame;
        let time_step = scene.end_time / steps as f64;
        let blank =
            Frames { scene, mesh: &mesh, stops: &[], has_pressure: false, maker: Maker::Solver };
        let march = |stepper: &mut dyn Stepper| march(stepper, blank, resolution, watcher);
        watcher(&Stage { cells: mesh.cells, steps, done: 0.0, frames: blank });
        let ((frames, step_seconds), speed, reactions) =
            if let Physics::Flow { viscosity, .. } = scene.physics {
                let mut flow = Flow::new(&space, viscosity, time_step, resolution.speed)?;
                (march(&mut flow)?, flow.speed, flow.into_reactions())
            } else {
                (march(&mut Linear::new(&space, time_step)?)?, 0.0, Reactions::default())
            };
        drop(space);
        Ok(Self { resolution, mesh, frames, step_seconds, speed, reactions })
    }
}
