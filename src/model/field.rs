//! One value column's field on the unit box, whichever method made it.

use super::{ColumnReport, FitOptions, Method};
use crate::cascade::Cascade;
use crate::cascade::site::{Point, Site, draw, places, without};
use crate::data::{Archive, Request, Response};
use crate::gpu::Gpu;
use crate::network::{self, Kind, Network};
use crate::ops::Chunk;
use crate::paper::{self, Recipe};
use crate::{Progress, Result};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

/// One row in this many is held out to measure the error, up to [`MOST_HELD_OUT`].
const HELD_OUT_ONE_IN: usize = 20;
const MOST_HELD_OUT: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Field {
    Auto(Box<Cascade>),
    Paper(Recipe),
    Network(Network),
}

impl Field {
    /// Fits by one of the methods that use Adam, on all but a few rows that measure the error.
    pub fn train(
        gpu: &Gpu,
        sites: &[Site],
        dims: usize,
        options: &FitOptions,
        progress: Progress,
    ) -> Result<(Self, ColumnReport)> {
        // The rows are drawn from another seed than the first weights, to keep them unrelated.
        let held =
            draw(sites.len(), (sites.len() / HELD_OUT_ONE_IN).min(MOST_HELD_OUT), !options.seed);
        let (random, chunks) = (
            &mut ChaCha8Rng::seed_from_u64(options.seed),
            Site::upload(gpu, &without(sites, &held)),
        );
        let ridge = options.ridge.unwrap_or(paper::DEFAULT_RIDGE) as f32;
        let mut field = if let Some(kind) = network_kind(options.method) {
            let mut network = Network::random(kind, dims, random);
            network.train(
                gpu,
                &chunks,
                options.steps.unwrap_or(network::DEFAULT_STEPS),
                progress,
            )?;
            Self::Network(network)
        } else {
            let settings = (ridge, options.steps.unwrap_or(paper::DEFAULT_STEPS));
            Self::Paper(Recipe::fit(gpu, &chunks, dims, settings, random, progress)?)
        };
        let points = places(&held.iter().map(|&row| sites[row]).collect::<Vec<_>>());
        let predicted = field.respond(gpu, &points, &Request::default())?.values();
        let errors =
            held.iter().zip(predicted).map(|(&row, it)| (row, f64::from(sites[row].value - it)));
        let mut report = ColumnReport { held_out: errors.collect(), ..ColumnReport::default() };
        if let Self::Paper(recipe) = &mut field {
            recipe.resolve(gpu, &Site::upload(gpu, sites), ridge)?;
            report.global_blocks = recipe.blocks();
        }
        Ok((field, report))
    }

    pub fn respond(&self, gpu: &Gpu, points: &[Point], request: &Request) -> Result<Response> {
        match self {
            Self::Auto(cascade) => cascade.respond(gpu, points, request),
            Self::Paper(recipe) => Chunk::respond(gpu, points, request, |chunks, jets| {
                recipe.add_to(gpu, chunks, jets)
            }),
            Self::Network(network) => {
                Chunk::respond(gpu, points, request, |chunks, _| network.add_to(gpu, chunks))
            }
        }
    }

    pub fn parameters(&self) -> usize {
        match self {
            Self::Auto(cascade) => cascade.parameters(),
            Self::Paper(recipe) => recipe.parameters(),
            Self::Network(network) => network.parameters(),
        }
    }

    pub fn store(&self, archive: &mut Archive, prefix: &str) {
        match self {
            Self::Auto(cascade) => cascade.store(archive, prefix),
            Self::Paper(recipe) => recipe.store(archive, prefix),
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
            None if method == Method::Paper => {
                Recipe::restore(archive, prefix, dims).map(Self::Paper)
            }
            None => Cascade::restore(archive, prefix, dims).map(|it| Self::Auto(it.into())),
        }
    }
}

fn network_kind(method: Method) -> Option<Kind> {
    match method {
        Method::Siren => Some(Kind::Siren),
        Method::Grid => Some(Kind::Grid),
        Method::Auto | Method::Paper => None,
    }
}
