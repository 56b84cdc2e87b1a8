//! Learning a network from the physics alone.

mod adjoint;
mod checkpoint;
mod drawn;
mod entry;
mod lesson;
mod log;
mod objective;
mod options;
mod pool;
#[cfg(test)]
mod tests;
mod trainer;
pub mod trial;
mod visit;

pub use options::{Loss, TrainOptions};
pub use trainer::Losses;

use super::neural::Weights;
use crate::error::{Result, refuse};
use crate::formats;
use crate::gpu::Gpu;
use crate::math::median;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use trainer::Trainer;

/// Checkpoints are this far apart, and at least [`IDLE`] times as far as one takes.
const PAUSE: Duration = Duration::from_secs(5);
const IDLE: u32 = 50;

/// What a training is doing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Training {
    /// It has learned from another batch.
    Learned(Losses),
    /// It has measured the network's error on this many scenes.
    Tried(usize),
}

/// The files of a training, which are named after its weights.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainingFiles {
    /// Written at the end.
    pub weights: PathBuf,
    /// Rewritten every few seconds, and removed at the end.
    pub checkpoint: PathBuf,
    /// The losses as CSV.
    pub table: PathBuf,
    /// The losses as PNG.
    pub chart: PathBuf,
}

impl TrainingFiles {
    /// Those beside these weights.
    pub fn new(weights: impl AsRef<Path>) -> Self {
        let weights = weights.as_ref().to_owned();
        Self {
            checkpoint: weights.with_added_extension("checkpoint"),
            table: weights.with_extension("losses.csv"),
            chart: weights.with_extension("losses.png"),
            weights,
        }
    }

    /// The settings of the training that was interrupted here, if one was.
    pub fn interrupted(&self) -> Result<Option<TrainOptions>> {
        self.checkpoint.exists().then(|| checkpoint::options(&self.checkpoint)).transpose()
    }
}

/// Trains a network and writes its files. One that was interrupted there goes on from its checkpoint.
pub fn train(
    gpu: &Gpu,
    options: &TrainOptions,
    files: &TrainingFiles,
    watcher: &dyn Fn(Training),
) -> Result<Weights> {
    let mut trainer = match files.interrupted()? {
        None => Trainer::new(gpu, options)?,
        Some(earlier) if earlier == *options => checkpoint::load(gpu, &files.checkpoint)?,
        Some(earlier) => refuse!(
            "{} holds a training with other settings, `{}`; give those, or remove the file",
            files.checkpoint.display(),
            earlier.command()
        ),
    };
    let mut due = Instant::now();
    while !trainer.is_done() {
        let known = trainer.history.len();
        trainer.visit()?;
        if Instant::now() >= due || trainer.is_done() {
            trainer.settle()?;
            let now = Instant::now();
            checkpoint::save(&mut trainer, &files.checkpoint)?;
            log::write(&trainer.history, [&files.table, &files.chart])?;
            due = Instant::now() + PAUSE.max(IDLE * now.elapsed());
        }
        trainer.history[known..].iter().for_each(|&it| watcher(Training::Learned(it)));
    }
    let mut weights = trainer.weights()?;
    let mut errors = Vec::new();
    for number in 0..options.trials {
        watcher(Training::Tried(number));
        errors
            .push(trial::Trial::drawn(gpu, options.equation, number as u64)?.error(gpu, &weights)?);
    }
    weights.card.typical_error = (options.trials > 0).then(|| median(errors));
    weights.save(&files.weights)?;
    formats::remove_file(&files.checkpoint);
    Ok(weights)
}
