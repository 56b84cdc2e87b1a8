//! Fitting a field, and fitting it again without its outliers.

use super::choice::{Candidate, choose, remainder};
use super::global::Waves;
use super::local::Limits;
use super::site::{Site, energy, picked, sweep_order, without};
use super::{Cascade, outliers};
use crate::gpu::Gpu;
use crate::{Progress, Result};

/// Gross errors hide lesser ones, which show once the field is chosen anew without them.
const OUTLIER_ROUNDS: usize = 3;
/// Errors whose squares are under this share of all the others' have not misled the choice.
const MISLEADING: f64 = 0.2;

/// What the caller fixes about a fit.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The sizes and the seed.
    pub limits: Limits,
    /// Whether to leave isolated gross errors out.
    pub drop_outliers: bool,
}

/// A field, and what fitting it showed.
pub struct Fitted {
    /// The field.
    pub cascade: Cascade,
    /// Samples by index, each with its value minus a prediction made without it.
    pub held_out: Vec<(usize, f64)>,
    /// The variance of a sample of unit weight.
    pub noise: f64,
    /// Whether patches have warps of their own.
    pub warped_patches: bool,
    /// The samples that were left out, by index.
    pub outliers: Vec<usize>,
}

impl Cascade {
    /// Fits the sites.
    pub fn fit(
        gpu: &Gpu,
        mut sites: Vec<Site>,
        options: Options,
        progress: Progress,
    ) -> Result<Fitted> {
        let (limits, mut rounds) =
            (options.limits, if options.drop_outliers { OUTLIER_ROUNDS } else { 0 });
        let (mut rows, mut dropped) = (sweep_order(sites.len(), |row| sites[row].at), Vec::new());
        sites = picked(&sites, &rows);
        let mut chosen = choose(gpu, &sites, limits, progress.between(0.0, 0.5))?;
        let mut filling = progress.between(0.5, 0.8);
        loop {
            let Candidate { waves, levels, held } = &mut chosen;
            let residual = remainder(gpu, &sites, waves.as_ref())?;
            let patches =
                levels.as_ref().map_or(Ok(Vec::new()), |it| it.fit(gpu, &residual, filling))?;
            let usual = outliers::typical(held.iter().map(|it| it.error * it.weight.sqrt()));
            let found = if rounds > 0 {
                outliers::find(gpu, &residual, levels.as_ref(), &patches, usual)?
            } else {
                Vec::new()
            };
            if found.is_empty() {
                let freedom =
                    sites.len().saturating_sub(waves.as_ref().map_or(0, Waves::parameters)).max(1);
                dropped.sort_unstable();
                progress.report(1.0);
                return Ok(Fitted {
                    held_out: held.iter().map(|it| (rows[it.row] as usize, it.error)).collect(),
                    noise: levels
                        .as_ref()
                        .map_or(energy(&residual) / freedom as f64, |it| it.fine.noise),
                    warped_patches: levels.as_ref().is_some_and(|it| it.fine.warps()),
                    outliers: dropped,
                    cascade: Self { waves: waves.take(), patches },
                });
            }

            drop((residual, patches));
            let (indices, errors): (Vec<usize>, Vec<f64>) = found.into_iter().unzip();
            dropped.extend(indices.iter().map(|&index| rows[index] as usize));
            (sites, rows, filling) =
                (without(&sites, &indices), without(&rows, &indices), Progress::SILENT);
            if errors.iter().map(|it| it * it).sum::<f64>()
                > MISLEADING * usual * usual * sites.len() as f64
            {
                (chosen, rounds) = (choose(gpu, &sites, limits, Progress::SILENT)?, rounds - 1);
            } else {
                held.retain_mut(|it| {
                    indices.binary_search(&it.row).map_err(|before| it.row -= before).is_err()
                });
                waves.as_mut().map(|it| it.settle(gpu, &sites, limits)).transpose()?;
                rounds = 0;
            }
        }
    }
}
