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
/// At most one sample in this many is suspected at one time.
const SUSPECT_ONE_IN: usize = 20;
/// In typical residuals: how far a suspect strays in a smoothing fit.
const SUSPICIOUS: f64 = 4.0;
/// In local standard deviations: how far an outlier strays from the fit without the suspects.
const GROSS: f64 = 9.0;
/// In typical held-out errors: how far it strays at the least.
const HARMFUL: f64 = 5.0;
/// A neighbour supports a suspect if it strays the same way by this share.
const SUPPORT: f64 = 0.15;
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
    let smoother = plan
        .and_then(|it| it.smoothing(SMOOTHING))
        .map(|it| it.fit(gpu, sites, Progress::SILENT))
        .transpose()?;
    let least = (HARMFUL * usual_error).max(1e-3);
    let suspects = suspects(gpu, sites, smoother.as_deref().unwrap_or(fitted), least)?;
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    let warp = |at: &Point| plan.map_or(*at, |plan| plan.fine.warp(at));
    let neighbours = Neighbours::among(sites.iter().map(|site| warp(&site.at)));
    let around = |&row: &usize| {
        let others = neighbours.of(row, warp(&sites[row].at), NEIGHBOURS - 1).into_iter();
        [row].into_iter().chain(others.cycle()).take(NEIGHBOURS)
    };
    let rows: Vec<usize> = suspects.iter().flat_map(around).collect();
    let mut strays: Vec<Site> = rows.iter().map(|&row| sites[row]).collect();
    let mut variances = vec![0.0; rows.len()];
    if let Some(plan) = plan {
        let (points, request) = (places(&strays), Request { axes: Vec::new(), variance: true });
        let response = plan.predict(gpu, &without(sites, &suspects), &points, &request)?;
        (strays, variances) = (minus(&strays, &response.values()), response.variances);
    }

    let judge = |(index, &row): (usize, &usize)| {
        let group = index * NEIGHBOURS;
        let (own, others) = strays[group..group + NEIGHBOURS].split_first()?;
        let trusted = others
            .iter()
            .zip(&rows[group + 1..])
            .filter(|(_, row)| suspects.binary_search(row).is_err());
        let noise = typical(trusted.map(|(site, _)| standardised(site)));
        let (error, spread) =
            (standardised(own), noise.hypot((variances[group] * f64::from(own.weight)).sqrt()));
        let supports = |site: &&Site| {
            site.value / own.value > SUPPORT as f32 && standardised(site).abs() > 3.0 * spread
        };
        let supported = others[..2].iter().any(|it| supports(&it))
            || others[..8].iter().filter(supports).count() > 1;
        (error.abs() > (GROSS * spread).max(least) && !supported).then_some((row, error))
    };
    Ok(suspects.iter().enumerate().filter_map(judge).collect())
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
