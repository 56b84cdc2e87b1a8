//! From samples to a model.

use super::{Description, Field, FitOptions, Frame, Model, PREVIEW_ROWS, Scaling};
use crate::data::Samples;
use crate::gpu::Gpu;
use crate::{Progress, Result};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::index;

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
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ColumnReport {
    /// The column's name.
    pub name: String,
    /// Samples by index, each with its value minus that of a field fitted without it.
    pub held_out: Vec<(usize, f64)>,
}

impl ColumnReport {
    /// The root mean square of the held-out errors, sampling noise included. `None` if there
    /// were too few samples to hold any out.
    pub fn validation_rmse(&self) -> Option<f64> {
        let norm = self.held_out.iter().map(|(_, error)| *error).reduce(f64::hypot)?;
        Some(norm.abs() / (self.held_out.len() as f64).sqrt())
    }
}

/// Fits a smooth field to each value column of the samples.
pub fn fit(gpu: &Gpu, samples: &Samples, options: &FitOptions) -> Result<Fit> {
    fit_with_progress(gpu, samples, options, Progress::SILENT)
}

/// Like [`fit`], and reports how far it has come.
pub fn fit_with_progress(
    gpu: &Gpu,
    samples: &Samples,
    options: &FitOptions,
    progress: Progress,
) -> Result<Fit> {
    options.check()?;
    let (frame, dims) = (Frame::around(samples)?, samples.dims());
    let points: Vec<[f32; 4]> =
        samples.points().chunks(dims).map(|point| frame.to_unit(point).map(|x| x as f32)).collect();
    let (mut scalings, mut fields, mut columns) = (Vec::new(), Vec::new(), Vec::new());
    for (output, name) in samples.value_names().iter().enumerate() {
        let scaling = Scaling::of(name, samples.column(output))?;
        let values: Vec<f32> =
            samples.column(output).map(|it| scaling.to_unit(it) as f32).collect();
        let mut random = ChaCha8Rng::seed_from_u64(options.seed);
        let progress = progress.part(output, samples.value_names().len());
        let (field, mut held_out) =
            Field::train(gpu, (&points, dims), &values, options, &mut random, progress)?;
        held_out.iter_mut().for_each(|(_, error)| *error *= scaling.scale);
        columns.push(ColumnReport { name: name.clone(), held_out });
        scalings.push(scaling);
        fields.push(field);
    }
    let description = Description {
        method: options.method,
        coordinates: samples.coordinates().into(),
        bounds: frame,
        values: scalings,
    };
    let (warnings, preview) = (fixed_axes(&description), preview(&description, samples));
    Ok(Fit { model: Model { description, fields, preview }, columns, warnings })
}

fn fixed_axes(description: &Description) -> Vec<String> {
    let axes = description.coordinates.iter().zip(&description.bounds.bounds);
    let fixed = axes.filter(|(_, [low, high])| low == high).map(|(axis, _)| &axis.name);
    fixed.map(|name| format!("{name} does not vary, so the field is constant along it")).collect()
}

fn preview(description: &Description, samples: &Samples) -> Vec<f32> {
    let (rows, dims) = (samples.rows(), samples.dims());
    let mut kept = Vec::new();
    for row in index::sample(&mut ChaCha8Rng::seed_from_u64(0), rows, rows.min(PREVIEW_ROWS)) {
        let (point, values) = samples.row(row);
        kept.extend(&description.bounds.to_unit(point)[..dims]);
        kept.extend(description.values.iter().zip(values).map(|(it, value)| it.to_unit(*value)));
    }
    kept.into_iter().map(|number: f64| number as f32).collect()
}
