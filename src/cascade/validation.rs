//! How well a field predicts samples that it has not seen.

use super::local::Levels;
use super::site::{Site, draw, places};
use super::tree::Tree;
use crate::Result;
use crate::data::Request;
use crate::gpu::Gpu;

/// The fewest samples that are held out over all the folds, if there are as many, and the most.
const HELD: [usize; 2] = [1000, 2000];
const FOLDS: usize = 10;

/// A sample, and a prediction that was made without it.
#[derive(Clone, Copy, Debug)]
pub struct Held {
    /// The sample's index.
    pub row: usize,
    /// Its value minus the prediction.
    pub error: f64,
    /// The sample's weight.
    pub weight: f64,
}

impl Held {
    pub fn of(sites: &[Site], row: usize, error: f64) -> Self {
        Self { row, error, weight: sites[row].weight.into() }
    }
}

/// Random rows, in folds that each leave at least nine tenths of the samples.
pub fn folds(count: usize, seed: u64) -> Vec<Vec<usize>> {
    let rows =
        draw(count, if count > 1 { (count / FOLDS).clamp(HELD[0], HELD[1]) } else { 0 }, seed);
    rows.chunks((count / FOLDS).max(1)).map(Vec::from).collect()
}

/// Predicts some rows from patches that are fitted to the others.
pub fn hold_out(gpu: &Gpu, levels: &Levels, sites: &[Site], rows: &[usize]) -> Result<Vec<Held>> {
    let points = places(&rows.iter().map(|&row| sites[row]).collect::<Vec<_>>());
    let predicted =
        levels.without(gpu, sites, rows)?.at(gpu, &points, &Request::default())?.values();
    Ok(rows
        .iter()
        .zip(predicted)
        .map(|(&row, it)| Held::of(sites, row, f64::from(sites[row].value - it)))
        .collect())
}

/// The weighted mean squared error.
pub fn mean_square(held: &[Held]) -> f64 {
    held.iter().map(|it| it.weight * it.error.powi(2)).sum::<f64>() / held.len().max(1) as f64
}

/// Whether values look like independent noise: groups of neighbours, of every size, have means no
/// larger than chance gives.
pub fn is_white(sites: &[Site]) -> bool {
    let ordered = Tree::new(sites.into()).sites;
    let mean_gain = |groups: usize| {
        let gain = |group: usize| {
            let members =
                &ordered[group * ordered.len() / groups..(group + 1) * ordered.len() / groups];
            let sum: f64 = members.iter().map(|it| f64::from(it.weight * it.value)).sum();
            sum * sum / members.iter().map(|it| f64::from(it.weight)).sum::<f64>()
        };
        (0..groups).map(gain).sum::<f64>() / groups as f64
    };
    let variance = mean_gain(ordered.len());
    let mut levels = (2..ordered.len().ilog2()).map(|level| 1usize << level);
    levels.all(|groups| mean_gain(groups) <= variance * (1.0 + 3.0 * (2.0 / groups as f64).sqrt()))
}
