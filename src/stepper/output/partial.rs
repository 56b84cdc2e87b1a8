//! The frames of a run in progress, which outlive an interruption.

use super::fields::{grid, on_grid, write_axes};
use super::is_frame_file;
use crate::error::Result;
use crate::formats;
use crate::gpu::Gpu;
use crate::stepper::course::Stage;
use rayon::prelude::*;
use std::cell::Cell;
use std::path::Path;
use std::time::{Duration, Instant};

const FOLDER: &str = "partial";
/// Saving waits this long, and at least [`IDLE`] times as long as the last save took.
const PAUSE: Duration = Duration::from_millis(400);
const IDLE: u32 = 5;

/// Saves finished frames in the folder `partial`, until [`Simulation::save`] replaces them.
///
/// [`Simulation::save`]: crate::Simulation::save
pub struct Recorder<'a> {
    gpu: &'a Gpu,
    folder: &'a Path,
    /// The frames of the current run that are saved, and the most that any run has saved.
    saved: Cell<[usize; 2]>,
    due: Cell<Instant>,
}

impl<'a> Recorder<'a> {
    /// For the folder that the result will be saved in.
    pub fn new(gpu: &'a Gpu, folder: &'a Path) -> Self {
        Self { gpu, folder, saved: Cell::new([0; 2]), due: Cell::new(Instant::now() + PAUSE) }
    }

    /// Call it with every stage. A finer run's frames replace a coarser one's as they come.
    pub fn record(&self, stage: &Stage) -> Result<()> {
        let (start, count, [saved, most]) =
            (Instant::now(), stage.frames.times().len(), self.saved.get());
        if count == 0 {
            self.saved.set([0, most]);
        } else if count > saved && start >= self.due.get() {
            if most == 0 {
                clear(self.folder);
            }
            self.saved.set([count, most.max(count)]);
            self.save(stage, saved..count, most.max(count))?;
            self.due.set(Instant::now() + PAUSE.max(IDLE * start.elapsed()));
        }
        Ok(())
    }

    fn save(&self, stage: &Stage, fresh: std::ops::Range<usize>, most: usize) -> Result<()> {
        let (folder, scene) = (self.folder.join(FOLDER), stage.frames.scene);
        formats::create_folder(&folder)?;
        let grid = grid(scene, scene.cells.unwrap_or([1, 1]))?;
        let (probe, names) = (on_grid(self.gpu, stage.frames, &grid)?, stage.frames.quantities());
        let shape = [grid.axes()[1].nodes, grid.axes()[0].nodes];
        for frame in fresh.clone() {
            names.par_iter().zip(probe.read_all(frame, &names)?).try_for_each(
                |(name, values)| {
                    let path = folder.join(format!("{name}_{frame:04}.npy"));
                    formats::write_array(&path, &shape, [Ok(values)])
                },
            )?;
        }
        write_axes(&grid, Vec::from_fn(most, |frame| scene.frame_time(frame)), &folder)?;
        let [x, y] = stage.cells;
        let rest = if most > fresh.end { " Later ones are from a coarser run." } else { "" };
        let note = format!(
            "These frames are from a simulation that has not finished, so their error is unknown.\n\
             Frames 0 to {} are on {x} x {y} cells.{rest}\n",
            fresh.end - 1
        );
        formats::write_text(&folder.join("README.txt"), &note)
    }
}

pub(super) fn clear(folder: &Path) {
    let ours = |name: &str| {
        ["x.npy", "y.npy", "t.npy", "README.txt"].contains(&name)
            || is_frame_file(name, &["u", "v", "vx", "vy", "vorticity"], ".npy")
    };
    formats::remove_files(&folder.join(FOLDER), ours);
}
