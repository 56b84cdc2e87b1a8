//! Each patch's own warp, length and ridge.
//!
//! A patch scores a few changes to the field's traits and takes their posterior mean. How likely
//! each change is beforehand is learned from all the patches, so where none helps, none is made.

use super::batch::{Batch, Outcome, Patch, Source};
use super::setting::{LENGTH, NOISE, Setting, Traits};
use crate::Result;
use crate::gpu::Gpu;
use rayon::prelude::*;
use std::f64::consts::PI;

/// The least gain in log evidence, for each patch, that earns a choice its cost.
const LEAST_GAIN: f64 = 0.05;
/// The same where there are so many patches that the cost is felt.
const LEAST_FRUGAL_GAIN: f64 = 0.2;

const PRIOR_STEPS: usize = 30;
/// The members that a patch's changes are judged on, in two dimensions.
const NEAREST: usize = 48;
/// The share of the posterior mean that is applied. Real fields are less Gaussian than the
/// likelihood assumes, so it is too sure of itself.
const TRUST: f64 = 0.8;

/// Changes that a patch chooses between.
#[derive(Clone, Debug)]
struct Choice {
    changes: Vec<Traits>,
    prior: Vec<f64>,
}

/// The choices that help a field, in the order that they are made.
#[derive(Clone, Debug)]
pub struct Adaptation {
    choices: Vec<Choice>,
    /// A patch that varies far less than this is flat, and has no preference.
    amplitude: f64,
}

impl Adaptation {
    pub const NONE: Self = Self { choices: Vec::new(), amplitude: 1.0 };

    /// Tries every choice on some patches. A `frugal` adaptation has fewer changes in each.
    pub fn learn(
        gpu: &Gpu,
        source: Source,
        pilots: &mut [Patch],
        amplitude: f64,
        frugal: bool,
        vary_noise: bool,
    ) -> Result<Self> {
        let mut learned = Self { choices: Vec::new(), amplitude };
        for changes in [warps(source.dims, frugal), scales(frugal, vary_noise)]
            .into_iter()
            .filter(|it| it.len() > 1)
        {
            let likelihoods = learned.likelihoods(gpu, source, pilots, &changes)?;
            let mut choice =
                Choice { prior: vec![1.0 / changes.len() as f64; changes.len()], changes };
            for _ in 0..PRIOR_STEPS {
                choice.prior = choice.mean_posterior(&likelihoods);
            }
            let rows = likelihoods.chunks(choice.prior.len());
            let gain: f64 = rows.map(|row| (choice.marginal(row) / row[0].max(1e-30)).ln()).sum();
            // The prior was fitted to the same patches, which alone would gain this much.
            if gain
                > (if frugal { LEAST_FRUGAL_GAIN } else { LEAST_GAIN }) * pilots.len() as f64
                    + choice.prior.len() as f64
            {
                choice.apply(source.dims, pilots, &likelihoods);
                learned.choices.push(choice);
            }
        }
        Ok(learned)
    }

    /// Whether patches get warps of their own.
    pub fn warps(&self) -> bool {
        self.choices.iter().flat_map(|it| &it.changes).any(|change| change.warp_size() > 0.0)
    }

    /// Changes the patches' settings.
    pub fn apply(&self, gpu: &Gpu, source: Source, patches: &mut [Patch]) -> Result<()> {
        for choice in &self.choices {
            let likelihoods = self.likelihoods(gpu, source, patches, &choice.changes)?;
            choice.apply(source.dims, patches, &likelihoods);
        }
        Ok(())
    }

    /// For each patch, each change's likelihood over the greatest. A patch has its own amplitude.
    fn likelihoods(
        &self,
        gpu: &Gpu,
        source: Source,
        patches: &[Patch],
        changes: &[Traits],
    ) -> Result<Vec<f64>> {
        let variations: Vec<Setting> = changes.iter().map(|it| it.variation(source.dims)).collect();
        let size = patches[0].members.len().min(NEAREST + 8 * source.dims.saturating_sub(2));
        let outcomes = Batch::new(gpu, source, patches, size).evidence(&variations)?;
        let flat = 1e-4 * self.amplitude;
        let log = |it: &Outcome| {
            -(f64::from(it.freedom) * (f64::from(it.squares) + flat).ln()
                + f64::from(it.log_determinant))
                / 2.0
        };
        let relative = |row: &[Outcome]| {
            let telling =
                f64::from(row[0].squares) > flat && row.iter().all(|it| log(it).is_finite());
            let peak = row.iter().map(log).fold(f64::MIN, f64::max);
            row.iter()
                .map(|it| if telling { (log(it) - peak).exp() } else { 1.0 })
                .collect::<Vec<_>>()
        };
        Ok(outcomes.par_chunks(changes.len()).flat_map_iter(relative).collect())
    }
}

impl Choice {
    fn marginal(&self, likelihoods: &[f64]) -> f64 {
        likelihoods.iter().zip(&self.prior).map(|(likelihood, prior)| likelihood * prior).sum()
    }

    fn posterior<'a>(&'a self, likelihoods: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        let marginal = self.marginal(likelihoods);
        likelihoods
            .iter()
            .zip(&self.prior)
            .map(move |(likelihood, prior)| likelihood * prior / marginal)
    }

    /// One step of expectation-maximisation, with one patch's worth of an even prior.
    fn mean_posterior(&self, likelihoods: &[f64]) -> Vec<f64> {
        let count = self.prior.len();
        let mut sums = vec![1.0 / count as f64; count];
        for row in likelihoods.chunks(count) {
            sums.iter_mut().zip(self.posterior(row)).for_each(|(sum, share)| *sum += share);
        }
        sums.iter().map(|sum| sum / (likelihoods.len() / count + 1) as f64).collect()
    }

    fn apply(&self, dims: usize, patches: &mut [Patch], likelihoods: &[f64]) {
        patches.par_iter_mut().zip(likelihoods.par_chunks(self.prior.len())).for_each(
            |(patch, row)| {
                let mean = self
                    .posterior(row)
                    .zip(&self.changes)
                    .fold(Traits::default(), |sum, (share, change)| {
                        sum + *change * (share * TRUST)
                    });
                patch.setting = patch.setting.varied(&mean.variation(dims));
            },
        );
    }
}

/// No warp, then stretches along directions that are spread over the sphere.
fn warps(dims: usize, frugal: bool) -> Vec<Traits> {
    let mut warps = vec![Traits::default()];
    if dims == 2 {
        let rings: &[(u32, f64)] = if frugal { &[(5, 0.6)] } else { &[(6, 0.42), (10, 0.9)] };
        for &(count, size) in rings {
            let turned = |step| (PI * f64::from(step) / f64::from(count)).sin_cos();
            warps.extend(
                (0..count)
                    .map(turned)
                    .map(|(sin, cos)| Traits::stretching([cos, sin, 0.0, 0.0], 2, size)),
            );
        }
    } else if dims > 2 {
        for (a, b) in (0..dims).flat_map(|a| (0..dims).map(move |b| (a, b))) {
            let mut direction = [0.0; 4];
            direction[b] = if a < b { -1.0 } else { 1.0 };
            direction[a] = 1.0;
            warps.extend(
                [0.7, -0.7]
                    .map(|by| Traits::stretching(direction, dims, by))
                    .iter()
                    .take(if frugal { 1 } else { 2 }),
            );
        }
    }
    warps
}

/// No change, then shorter and longer lengths under weaker and stronger ridges.
fn scales(frugal: bool, vary_noise: bool) -> Vec<Traits> {
    let noises: &[f64] = if vary_noise { &[0.0, -2.3, 2.3] } else { &[0.0] };
    let lengths: &[f64] = if frugal { &[0.0] } else { &[0.0, -0.7, 0.7] };
    let change = |noise: f64| {
        lengths.iter().map(move |&length| Traits::along(LENGTH, length).with(NOISE, noise))
    };
    noises.iter().copied().flat_map(change).collect()
}
