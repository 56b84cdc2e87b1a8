//! All of a training in one file, from which it goes on exactly as it would have.

use super::options::TrainOptions;
use super::trainer::{Losses, Trainer};
use super::visit::VISIT;
use crate::data::Archive;
use crate::error::{Error, Result, refuse};
use crate::formats;
use crate::gpu::Gpu;
use crate::stepper::neural::weights::Weights;
use std::path::Path;

const OPTIONS: &str = "training";

/// For a trainer that has settled. The file is also that of the weights so far.
pub fn save(trainer: &mut Trainer, path: &Path) -> Result<()> {
    trainer.pool.renew(0..trainer.pool.entries.len());
    let entries = &trainer.pool.entries;
    let mut archive = trainer.weights()?.store()?;
    let options =
        serde_json::to_string(&trainer.options).map_err(|it| Error::Internal(it.to_string()))?;
    archive.metadata.insert(OPTIONS.into(), options);
    archive.put("adam", 12, trainer.gpu.download(&trainer.adam.moments)?);
    let lives = entries.iter().flat_map(|it| [it.number as f64, it.age as f64]);
    archive.put("domains", 2, lives.collect());
    let fields = entries.iter().flat_map(|it| it.fields.iter().flatten().flatten());
    archive.put("fields", 16, fields.copied().collect());
    let rows = trainer.history.iter().flat_map(|it| [it.seconds, it.per_pass, it.per_stage]);
    archive.put("losses", 3, rows.collect());
    formats::write_archive(path, &archive)
}

/// The settings of the training that a file holds.
pub fn options(path: &Path) -> Result<TrainOptions> {
    options_in(&formats::read_archive(path)?).map_err(|error| formats::blame(path, error))
}

fn options_in(archive: &Archive) -> Result<TrainOptions> {
    match archive.metadata.get(OPTIONS).map(|text| serde_json::from_str(text)) {
        Some(Ok(options)) => Ok(options),
        _ => refuse!("this is not a checkpoint of `vekua train`; remove it to train afresh"),
    }
}

pub fn load<'a>(gpu: &'a Gpu, path: &Path) -> Result<Trainer<'a>> {
    restore(gpu, formats::read_archive(path)?).map_err(|error| formats::blame(path, error))
}

fn restore(gpu: &Gpu, mut archive: Archive) -> Result<Trainer<'_>> {
    let mut trainer = Trainer::new(gpu, &options_in(&archive)?)?;
    let weights = Weights::restore(&mut archive)?;
    if weights.card.width != trainer.options.width {
        refuse!("its network is not the one that it was training; remove it to train afresh");
    }
    gpu.write(&trainer.network.weights, &weights.parameters);
    let moments = &trainer.adam.moments;
    gpu.write(moments, &archive.take("adam", Some(moments.length() / 12), 12)?);
    let lives: Vec<f64> = archive.take("domains", Some(trainer.pool.entries.len()), 2)?;
    trainer.fill(&Vec::from_iter(lives.iter().step_by(2).map(|&it| u64::from(it as u32))));
    let blocks = trainer.pool.entries.iter().flat_map(|it| &it.fields).map(Vec::len).sum();
    let mut stored = archive.take("fields", Some(blocks), 16)?.into_iter();
    for (entry, life) in trainer.pool.entries.iter_mut().zip(lives.chunks(2)) {
        entry.age = life[1] as u32 as usize;
        entry
            .fields
            .iter_mut()
            .flatten()
            .flatten()
            .zip(&mut stored)
            .for_each(|(to, from)| *to = from);
    }
    let row = |(&[seconds, per_pass, per_stage], visit): (&[f64; 3], usize)| Losses {
        step: VISIT * visit,
        seconds,
        per_pass,
        per_stage,
    };
    trainer.history =
        archive.take("losses", None, 3)?.as_chunks().0.iter().zip(1..).map(row).collect();
    Ok(trainer)
}
