//! Deciding which blocks a field gets: waves alone, waves under patches, or patches alone.

use super::global::Waves;
use super::local::{Levels, Limits};
use super::site::{Point, Site, energy, minus, places, some_of};
use super::validation::{Held, folds, hold_out, is_white, mean_square};
use crate::gpu::Gpu;
use crate::{Progress, Result};
use rayon::prelude::*;
use std::borrow::Cow;

/// With this many samples, and this many for each parameter, waves that leave white noise are
/// taken without trying patches.
const AMPLE: [usize; 2] = [1000, 20];
/// A mean squared residual that f32 cannot improve on.
const EXACT: f64 = 1e-11;

/// One way to explain the samples, with its patches yet to be fitted.
#[derive(Default)]
pub struct Candidate {
    pub waves: Option<Waves>,
    pub levels: Option<Levels>,
    pub held: Vec<Held>,
}

/// What the waves leave of the samples.
pub fn remainder<'a>(
    gpu: &Gpu,
    sites: &'a [Site],
    waves: Option<&Waves>,
) -> Result<Cow<'a, [Site]>> {
    Ok(match waves {
        Some(waves) => minus(sites, &waves.values(gpu, &places(sites))?).into(),
        None => sites.into(),
    })
}

/// The candidate that predicts held-out samples best.
pub fn choose(gpu: &Gpu, sites: &[Site], limits: Limits, progress: Progress) -> Result<Candidate> {
    let folds = folds(sites.len(), limits.seed);
    let with_patches = |waves: Option<Waves>, residual: &[Site]| -> Result<Option<Candidate>> {
        let spent = waves.as_ref().map_or(0, Waves::parameters);
        let limits = Limits { parameters: limits.parameters.map(|most| most - spent), ..limits };
        let Some(levels) = Levels::tune(gpu, residual, limits)? else { return Ok(None) };
        let held = folds.par_iter().map(|fold| hold_out(gpu, &levels, residual, fold));
        let mut held = held.collect::<Result<Vec<_>>>()?.concat();
        held.iter_mut().for_each(|it| it.error *= optimism(sites.len(), spent));
        Ok(Some(Candidate { waves, levels: Some(levels), held }))
    };

    let mut waves = Waves::search(gpu, sites, limits)?;
    progress.report(0.3);
    let oscillates = waves.oscillating().count() > 0;
    let white = is_white(&remainder(gpu, &some_of(sites, 100_000, limits.seed), Some(&waves))?);
    let mut candidates = Vec::new();
    if (oscillates || white || limits.parameters.is_some())
        && is_bounded(gpu, &waves, sites, limits.dims)?
    {
        waves.settle(gpu, sites, limits)?;
        let (residual, spent) = (remainder(gpu, sites, Some(&waves))?, waves.parameters());
        let held = |&row: &usize| {
            Held::of(&residual, row, optimism(sites.len(), spent) * f64::from(residual[row].value))
        };
        let alone = Candidate {
            waves: Some(waves.clone()),
            levels: None,
            held: folds.iter().flatten().map(held).collect(),
        };
        let ample = sites.len() > AMPLE[0].max(AMPLE[1] * spent);
        if energy(&residual) < EXACT * sites.len() as f64 || white && oscillates && ample {
            return Ok(alone);
        }
        candidates.push(alone);
        if oscillates && !white {
            candidates.extend(with_patches(Some(waves), &residual)?);
        }
    }
    progress.report(0.6);
    candidates.extend(with_patches(None, sites)?);
    Ok(candidates
        .into_iter()
        .min_by(|a, b| mean_square(&a.held).total_cmp(&mean_square(&b.held)))
        .unwrap_or_default())
}

/// The waves saw the held-out samples. Leaving one out enlarges its error by about this factor,
/// where each parameter counts twice because it was chosen as well as fitted.
fn optimism(rows: usize, parameters: usize) -> f64 {
    rows as f64 / rows.saturating_sub(2 * parameters).max(1) as f64
}

/// Whether waves stay near the samples' range all over the box, also where no sample holds them.
fn is_bounded(gpu: &Gpu, waves: &Waves, sites: &[Site], dims: usize) -> Result<bool> {
    // Multiples of irrational numbers cover the box evenly.
    const STRIDES: Point = [0.856_674_9, 0.733_891_9, 0.628_706_7, 0.538_597_3];
    let along = |index: u32, axis: usize| 2.0 * (f64::from(index) * STRIDES[axis]).fract() - 1.0;
    let probe =
        |index| std::array::from_fn(|axis| if axis < dims { along(index, axis) } else { 0.0 });
    let found = waves.values(gpu, &(0..2000).map(probe).collect::<Vec<Point>>())?;
    let (low, high) = sites
        .iter()
        .fold((f32::MAX, f32::MIN), |(low, high), it| (low.min(it.value), high.max(it.value)));
    let margin = 0.5 * (high - low) + 1e-6;
    Ok(found.iter().all(|value| (low - margin..=high + margin).contains(value)))
}
