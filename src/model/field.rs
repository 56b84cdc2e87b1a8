//! One value column's field on the unit box, whichever method made it.

use super::{FitOptions, Method};
use crate::data::Archive;
use crate::gpu::Gpu;
use crate::network::{self, Kind, Network};
use crate::ops::Chunk;
use crate::paper::{self, Cascade};
use crate::{Progress, Result};
use rand::rngs::ChaCha8Rng;
use rand::seq::index;

/// One row in this many is held out to measure the error, up to [`MOST_HELD_OUT`].
const HELD_OUT_ONE_IN: usize = 20;
const MOST_HELD_OUT: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Field {
    Paper(Cascade),
    Network(Network),
}

/// Rows that a field did not see, each with its value minus the field's.
pub(super) type HeldOut = Vec<(usize, f64)>;

impl Field {
    /// Fits by Adam on all but a few rows, which measure the error.
    pub fn train(
        gpu: &Gpu,
        (points, dims): (&[[f32; 4]], usize),
        values: &[f32],
        options: &FitOptions,
        random: &mut ChaCha8Rng,
        progress: Progress,
    ) -> Result<(Self, HeldOut)> {
        let count = (points.len() / HELD_OUT_ONE_IN).min(MOST_HELD_OUT);
        let mut held = index::sample(random, points.len(), count).into_vec();
        held.sort_unstable();
        let upload = |keep: bool| {
            let rows = (0..points.len()).filter(|row| held.binary_search(row).is_ok() == keep);
            let (points, values): (Vec<_>, Vec<_>) =
                rows.map(|row| (points[row], values[row])).unzip();
            Chunk::split(gpu, &points, &values)
        };
        let ridge = options.ridge.unwrap_or(paper::DEFAULT_RIDGE) as f32;
        let mut field = if let Some(kind) = network_kind(options.method) {
            let mut network = Network::random(kind, dims, random);
            let steps = options.steps.unwrap_or(network::DEFAULT_STEPS);
            network.train(gpu, &upload(false), steps, progress)?;
            Self::Network(network)
        } else {
            let settings = (ridge, options.steps.unwrap_or(paper::DEFAULT_STEPS));
            Self::Paper(Cascade::fit(gpu, &upload(false), dims, settings, random, progress)?)
        };
        let predicted =
            field.values(gpu, &held.iter().map(|&row| points[row]).collect::<Vec<_>>())?;
        let errors =
            held.iter().zip(predicted).map(|(&row, it)| (row, f64::from(values[row] - it)));
        if let Self::Paper(cascade) = &mut field {
            cascade.resolve(gpu, &Chunk::split(gpu, points, values), ridge)?;
        }
        Ok((field, errors.collect()))
    }

    pub fn values(&self, gpu: &Gpu, points: &[[f32; 4]]) -> Result<Vec<f32>> {
        let chunks = Chunk::split(gpu, points, &vec![0.0; points.len()]);
        match self {
            Self::Paper(cascade) => cascade.add_to(gpu, &chunks)?,
            Self::Network(network) => network.add_to(gpu, &chunks)?,
        }
        Chunk::gather(gpu, &chunks)
    }

    pub fn parameters(&self) -> usize {
        match self {
            Self::Paper(cascade) => cascade.parameters(),
            Self::Network(network) => network.parameters(),
        }
    }

    pub fn store(&self, archive: &mut Archive, prefix: &str) {
        match self {
            Self::Paper(cascade) => cascade.store(archive, prefix),
            Self::Network(network) => network.store(archive, prefix),
        }
    }

    pub fn restore(
        archive: &mut Archive,
        prefix: &str,
        method: Method,
        dims: usize,
    ) -> Result<Self> {
        match network_kind(method) {
            Some(kind) => Network::restore(archive, prefix, kind, dims).map(Self::Network),
            None => Cascade::restore(archive, prefix, dims).map(Self::Paper),
        }
    }
}

fn network_kind(method: Method) -> Option<Kind> {
    match method {
        Method::Siren => Some(Kind::Siren),
        Method::Grid => Some(Kind::Grid),
        Method::Paper => None,
    }
}
