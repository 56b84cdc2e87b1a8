//! Which waves to add next: plane ones at the peaks of the residual's spectrum, or a curved one.

use super::device::Rows;
use super::grow::curved_waves;
use super::refine::{EXACT, polish, select};
use super::spectrum::Peak;
use super::standing::{MOST_TERMS, Standing};
use super::wave::{Wave, parameters};
use crate::Result;
use crate::cascade::site::energy;
use rayon::prelude::*;
use std::slice::{from_mut, from_ref};

/// The plane waves that one round may add.
const PLANES_AT_ONCE: usize = 12;
/// A peak with under this share of the highest's gain may be one of its side lobes.
const SIDE_LOBE: f64 = 0.25;
/// A plane wave whose candidate terms promise under this share of its own gain is taken as plane.
const PURE: f64 = 0.2;
/// One that explains under this share of the misfit may be a sliver of a ring all the same.
const SLIVER: f64 = 0.15;
/// Waves that divide the misfit by this need not stand out of the spectrum.
const DOMINANT: f64 = 6.0;
/// The cycles across the box from which a peak can stand out of the spectrum.
const DISTINCT: f64 = 1.75;
/// The cycles across the box from which a wave can be followed outward.
const SHORT: f64 = 2.5;
/// The searches for a curved wave that may fail before only plane ones are tried.
const CURVED_FAILURES: usize = 2;

/// The kinds of wave that a search tries.
#[derive(Clone, Copy, PartialEq)]
pub enum Kinds {
    Any { curved_failures: usize },
    Plane,
}

/// The waves to add, or none.
pub fn propose(standing: &Standing, kinds: &mut Kinds) -> Result<Vec<Wave>> {
    let (ground, noise) = (standing.ground, standing.noise());
    let (dims, spectrum) = (ground.rows.dims, standing.spectrum());
    let count = (standing.room() / (dims + 2)).min(PLANES_AT_ONCE);
    if count == 0 || noise < 10.0 * EXACT {
        return Ok(Vec::new());
    }
    let high_peaks = |wanted: &dyn Fn(&Peak) -> bool| {
        let mut peaks = spectrum.peaks(ground.luck() * noise, count, wanted);
        peaks.truncate(peaks.partition_point(|peak| peak.gain > SIDE_LOBE * peaks[0].gain));
        peaks
    };
    let planes_at = |peaks: &[Peak]| peaks.iter().map(|peak| peak.wave(dims)).collect::<Vec<_>>();
    let stands_out = |peak: &Peak| peak.gain > ground.bar(peak) * spectrum.floor(&peak.wavenumber);

    let peaks = high_peaks(&|peak| peak.gain > ground.bar(peak) * noise);
    let mut planes = planes_at(&peaks);
    let (Kinds::Any { curved_failures }, Some(first)) = (kinds, peaks.first()) else {
        return Ok(planes);
    };
    let (rows, total) = (ground.rows_of(&standing.residual), energy(&standing.residual));
    let plane_fall = total / polish(&rows, &mut planes, 4)?.misfit;
    let mut highest = first.wave(dims);
    let highest_gain = total - polish(&rows, from_mut(&mut highest), 3)?.misfit;
    let pure = (first.cycles() < SHORT || stands_out(first) && highest_gain > SLIVER * total)
        && select(&rows, &mut highest.clone(), MOST_TERMS)?.promise < PURE * highest_gain;

    let mut seeds =
        peaks.iter().filter(|peak| peak.cycles() >= SHORT).skip(*curved_failures).peekable();
    while !pure && *curved_failures < CURVED_FAILURES {
        let grown = seeds
            .next()
            .map(|seed| curved_waves(rows.gpu, dims, &standing.residual, seed))
            .transpose()?;
        if let Some(wave) = cheapest(
            standing,
            &rows,
            [highest.clone()].into_iter().chain(grown.into_iter().flatten()),
        )? {
            let after = Standing {
                residual: ground.without(&standing.residual, from_ref(&wave))?,
                ..standing.clone()
            };
            let (gain, terms) = (total - energy(&after.residual), wave.terms.len() as f64);
            // Plane waves would take it apart piece by piece, so it must beat their pace.
            let quicker = (total / (total - gain)).ln() / terms
                > plane_fall.ln() / parameters(&planes) as f64;
            let by_chance =
                after.spectrum().floor(&first.wavenumber) * (ground.luck() + 8.0 * terms);
            if quicker && gain > by_chance.max(1.5 * highest_gain) {
                return Ok(vec![wave]);
            }
        }
        *curved_failures += 1;
        if seeds.peek().is_none() {
            break;
        }
    }
    if plane_fall > DOMINANT {
        return Ok(planes);
    }
    Ok(planes_at(&high_peaks(&|peak| peak.cycles() >= DISTINCT && stands_out(peak))))
}

/// The wave that costs least once each has its best terms.
fn cheapest(
    standing: &Standing,
    rows: &Rows,
    options: impl Iterator<Item = Wave>,
) -> Result<Option<Wave>> {
    let shaped = |mut wave: Wave| {
        let misfit = standing.ground.shape(rows, &mut wave, standing.room(), 4)?;
        Ok((standing.ground.cost(misfit, wave.terms.len()), wave))
    };
    let shaped: Result<Vec<_>> = Vec::from_iter(options).into_par_iter().map(shaped).collect();
    let fits =
        |(cost, wave): &(f64, Wave)| *cost < f64::INFINITY && wave.terms.len() <= standing.room();
    Ok(shaped?.into_iter().filter(fits).min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1))
}
