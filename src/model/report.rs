//! What a fit showed.

use super::{Description, Model};
use crate::cascade::global::{self, Waves};
use crate::cascade::site::Point;
use crate::math::median;
use crate::{Gpu, Result};
use serde::Serialize;
use std::f64::consts::TAU;

/// A model, and what fitting it showed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The fitted fields.
    pub model: Model,
    /// A report for each value column.
    pub columns: Vec<ColumnReport>,
    /// What the user should know about the samples.
    pub warnings: Vec<String>,
}

/// What the fit of one value column showed, in the user's units.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ColumnReport {
    /// The column's name.
    pub name: String,
    /// Samples by index, each with its value minus a prediction that was made without it.
    pub held_out: Vec<(usize, f64)>,
    /// The standard deviation of a typical sample's noise, if the method estimates it. Under
    /// `log` it is that of the logarithm.
    pub noise: Option<f64>,
    /// The waves found, the strongest first.
    pub waves: Vec<WaveReport>,
    /// The blocks that span the whole domain.
    pub global_blocks: usize,
    /// The patches.
    pub local_blocks: usize,
    /// Whether patches have warps of their own.
    pub local_warps: bool,
    /// The samples that were left out as isolated gross errors, by index.
    pub outliers: Vec<usize>,
}

/// One wave of a field.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WaveReport {
    /// `plane`, `warped` or `ring`.
    pub kind: &'static str,
    /// Its root mean square over the samples, times the root of two.
    pub amplitude: f64,
    /// Its typical length in space, if the model has space.
    pub wavelength: Option<f64>,
    /// Its typical period, if the model has time.
    pub period: Option<f64>,
}

impl ColumnReport {
    /// The root mean square of the held-out errors, sampling noise included. `None` if there
    /// were too few samples to hold any out.
    pub fn validation_rmse(&self) -> Option<f64> {
        let norm = self.held_out.iter().map(|(_, error)| *error).reduce(f64::hypot)?;
        Some(norm.abs() / (self.held_out.len() as f64).sqrt())
    }
}

impl Description {
    /// Measures each wave at some points of the unit box, for values of this scale.
    pub(super) fn describe(
        &self,
        gpu: &Gpu,
        waves: &Waves,
        points: &[Point],
        scale: f64,
    ) -> Result<Vec<WaveReport>> {
        let mut reports = Vec::new();
        for wave in waves.oscillating() {
            let values =
                global::values(gpu, std::slice::from_ref(wave), self.bounds.dims(), points)?;
            let power =
                values.iter().map(|&it| f64::from(it).powi(2)).sum::<f64>() / points.len() as f64;
            let cycle = |in_space: bool| {
                let axes = || {
                    self.bounds
                        .axes()
                        .enumerate()
                        .filter(move |(_, it)| self.is_space(it.0) == in_space)
                };
                let rate = |slopes: Point| {
                    axes().map(|(axis, (_, half))| slopes[axis] / half).fold(0.0, f64::hypot)
                };
                let rate = median(points.iter().take(50).map(|point| rate(wave.phase(point).1)));
                (rate > 0.0).then(|| TAU / rate)
            };
            let kind = if wave.radial.is_some() {
                "ring"
            } else if wave.is_warped() {
                "warped"
            } else {
                "plane"
            };
            reports.push(WaveReport {
                kind,
                amplitude: scale * (2.0 * power).sqrt(),
                wavelength: cycle(true),
                period: cycle(false),
            });
        }
        reports.sort_by(|a, b| b.amplitude.total_cmp(&a.amplitude));
        Ok(reports)
    }
}
