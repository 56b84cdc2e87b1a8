//! One run of the solver, at one resolution.

use super::basis::Coefficients;
use super::flow::{Flow, Reactions};
use super::frames::{Frames, Maker};
use super::linear::Linear;
use super::mesh::Mesh;
use super::scene::{Physics, Scene};
use super::space::Space;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::math::median;
use crate::progress::Progress;
use std::time::Instant;

/// The fields at one time: `u`; `u` and `v`; or the stream function and one more.
pub type Frame = Vec<Coefficients>;

/// An equation on its way through time.
pub trait Stepper {
    /// Takes some steps. It tells whether they were short enough to be stable.
    fn advance(&mut self, steps: usize, progress: Progress) -> Result<bool>;
    fn frame(&mut self) -> Result<Frame>;
}

/// How finely a run divides space and time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resolution {
    pub cells: [usize; 2],
    /// The steps from one of [`Scene::stops`] to the next.
    pub steps_per_frame: usize,
    /// The greatest speed of flow that the steps are meant for.
    pub speed: f64,
}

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

/// How far one of a simulation's runs has come.
#[non_exhaustive]
pub struct Stage<'a> {
    /// The run's cells along x and y.
    pub cells: [usize; 2],
    /// Its time steps.
    pub steps: usize,
    /// The share of them that is done.
    pub done: f64,
    /// The frames that it has finished. They are not yet checked, and lack the pressure.
    pub frames: Frames<'a>,
}

/// Told of each stage, many times a second.
pub type Watcher<'a> = &'a dyn Fn(&Stage);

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

/// The frames at time 0 and at each stop, as far as they stay stable, and a step's median seconds.
/// `blank` says what the frames are of.
pub fn march(
    stepper: &mut dyn Stepper,
    blank: Frames,
    Resolution { cells, steps_per_frame, .. }: Resolution,
    watcher: Watcher,
) -> Result<(Vec<Frame>, f64)> {
    let (mut frames, stops) = (vec![stepper.frame()?], blank.scene.stops());
    let mut seconds = Vec::new();
    for index in 0..stops {
        let so_far = Frames { stops: &frames, ..blank };
        let listener =
            |done| watcher(&Stage { cells, steps: stops * steps_per_frame, done, frames: so_far });
        let start = Instant::now();
        let stable =
            stepper.advance(steps_per_frame, Progress::new(&listener).part(index, stops))?;
        seconds.push(start.elapsed().as_secs_f64() / steps_per_frame as f64);
        let frame = stepper.frame()?;
        if !stable
            || !frame.iter().all(|field| field.as_flattened().iter().all(|it| it.is_finite()))
        {
            break;
        }
        frames.push(frame);
    }
    Ok((frames, median(seconds)))
}
