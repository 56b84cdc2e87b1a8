//! Isolated gross errors: samples far from what their surroundings predict, with no neighbour that
//! strays the same way.

use super::local::{Levels, Patches};
use super::site::{Point, Site, minus, places, without};
use super::tree::Neighbours;
use crate::data::Request;
use crate::gpu::Gpu;
use crate::{Progress, Result};

/// Fewer samples cannot tell an error from a feature.
const FEWEST_SAMPLES: usize = 20;
const FEW_SAMPLES: usize = 500;
/// At most one sample in this many is suspected at one time.
const SUSPECT_ONE_IN: usize = 20;
/// In typical residuals: how far a suspect strays in a smoothing fit.
const SUSPICIOUS: f64 = 4.0;
/// In local standard deviations: how far an outlier strays from the fit without the suspects.
const GROSS: f64 = 9.0;
/// In typical held-out errors: how far it strays at the least.
const HARMFUL: f64 = 5.0;
/// A neighbour supports a suspect if it strays the same way by this share.
const SUPPORT: f32 = 0.15;
const NEIGHBOURS: usize = 24;
/// The least noise of the smoothing fit, so that it cannot pass through an error.
const SMOOTHING: f32 = 0.1;

/// The root mean square of all but the largest twentieth.
pub fn typical(errors: impl Iterator<Item = f64>) -> f64 {
    let mut squares: Vec<f64> = errors.map(|error| error * error).collect();
    let kept = squares.len() - squares.len() / SUSPECT_ONE_IN;
    if kept < squares.len() {
        squares.select_nth_unstable_by(kept, f64::total_cmp);
    }
    (squares[..kept].iter().sum::<f64>() / kept.max(1) as f64).sqrt()
}

fn standardised(site: &Site) -> f64 {
    f64::from(site.value * site.weight.sqrt())
}

/// The outliers' indices, each with its standardised error.
///
/// `sites` hold what the waves left, `plan` is that of the `fitted` patches if there are any, and
/// `usual_error` is the fit's typical held-out error.
pub fn find(
    gpu: &Gpu,
    sites: &[Site],
    plan: Option<&Levels>,
    fitted: &[Patches],
    usual_error: f64,
) -> Result<Vec<(usize, f64)>> {
    if sites.len() < FEWEST_SAMPLES {
        return Ok(Vec::new());
    }
    let mut least = (HARMFUL * usual_error).max(1e-3);
    let suspects = match plan.and_then(|it| it.smoothing(SMOOTHING)) {
        Some(smoother) => {
            suspects(gpu, sites, &smoother.fit(gpu, sites, Progress::SILENT)?, least)?
        }
        None => suspects(gpu, sites, fitted, least)?,
    };
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    // Among few samples one error sways the traits and the held-out errors, and so hides itself.
    let swayed = plan.filter(|_| sites.len() <= FEW_SAMPLES);
    let retuned =
        swayed.map(|it| it.retuned(gpu, &without(sites, &suspects))).transpose()?.flatten();
    least /= if retuned.is_some() { 2.0 } else { 1.0 };
    let plan = retuned.as_ref().or(plan);
    let mut trusted = plan.map(|it| it.without(gpu, sites, &suspects)).transpose()?;
    // Some samples less the fit without the suspects, and that fit's variances.
    let mut strays_of = |rows: &[usize], variance: bool| -> Result<(Vec<Site>, Vec<f64>)> {
        let own: Vec<Site> = rows.iter().map(|&row| sites[row]).collect();
        let request = Request { axes: Vec::new(), variance };
        let response = match &mut trusted {
            Some(field) => field.at(gpu, &places(&own), &request)?,
            None => request.zero(rows.len()),
        };
        Ok((minus(&own, &response.values()), response.variances))
    };

    let (strays, variances) = strays_of(&suspects, true)?;
    let spreads =
        strays.iter().zip(variances).map(|(it, variance)| (variance * f64::from(it.weight)).sqrt());
    let mut accused: Vec<(usize, Site, f64)> = suspects
        .iter()
        .zip(&strays)
        .zip(spreads)
        .map(|((row, stray), spread)| (*row, *stray, spread))
        .collect();
    accused.retain(|(_, stray, spread)| standardised(stray).abs() > (GROSS * spread).max(least));
    if accused.is_empty() {
        return Ok(Vec::new());
    }
    let rows = neighbours_of(accused.iter().map(|it| it.0), sites, plan);
    let around = strays_of(&rows, false)?.0;

    let judge = |(index, &(row, own, spread)): (usize, &(usize, Site, f64))| {
        let (others, rows) =
            (&around[index * NEIGHBOURS..][..NEIGHBOURS], &rows[index * NEIGHBOURS..]);
        let trusted = others.iter().zip(rows).filter(|it| suspects.binary_search(it.1).is_err());
        let spread = typical(trusted.map(|(site, _)| standardised(site))).hypot(spread);
        let supports = |site: &Site| {
            site.value / own.value > SUPPORT && standardised(site).abs() > 3.0 * spread
        };
        let supported = others[..2].iter().any(supports)
            || others[..8].iter().filter(|it| supports(it)).count() > 1;
        (standardised(&own).abs() > GROSS * spread && !supported).then(|| (row, standardised(&own)))
    };
    Ok(accused.iter().enumerate().filter_map(judge).collect())
}

/// [`NEIGHBOURS`] indices for each row, the nearest first, as the field's own scales measure it.
fn neighbours_of(
    rows: impl Iterator<Item = usize>,
    sites: &[Site],
    plan: Option<&Levels>,
) -> Vec<usize> {
    let warp = |at: &Point| plan.map_or(*at, |plan| plan.fine.warp(at));
    let all = Neighbours::among(sites, warp);
    let around = |row: usize| {
        all.of(row, warp(&sites[row].at), NEIGHBOURS).into_iter().cycle().take(NEIGHBOURS)
    };
    rows.flat_map(around).collect()
}

/// The indices of the samples that stray most in a smoothing fit, in rising order.
fn suspects(gpu: &Gpu, sites: &[Site], smooth: &[Patches], least: f64) -> Result<Vec<usize>> {
    let mut strays: Vec<f64> = sites.iter().map(standardised).collect();
    for level in smooth {
        let fitted = sites
            .iter()
            .zip(level.values(gpu, sites)?)
            .map(|(site, value)| standardised(&Site { value, ..*site }));
        strays.iter_mut().zip(fitted).for_each(|(stray, fitted)| *stray -= fitted);
    }
    // The smoothing fit follows an error part of the way.
    let limit = (SUSPICIOUS * typical(strays.iter().copied())).max(least / 10.0);
    let mut rows: Vec<usize> = (0..sites.len()).filter(|&row| strays[row].abs() > limit).collect();
    rows.sort_by(|&a, &b| strays[b].abs().total_cmp(&strays[a].abs()));
    rows.truncate(sites.len() / SUSPECT_ONE_IN);
    rows.sort_unstable();
    Ok(rows)
}
