//! The course of a run from frame to frame, whatever steps it.

use super::frames::{Frame, Frames};
use crate::error::Result;
use crate::math::median;
use crate::progress::Progress;
use std::time::Instant;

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
    /// The steps from one of the scene's stops to the next.
    pub steps_per_frame: usize,
    /// The greatest speed of flow that the steps are meant for.
    pub speed: f64,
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
