//! From samples to a model.

use super::{
    ColumnReport, Description, Field, Fit, FitOptions, Frame, Method, Model, Outliers, Scaling,
    preview,
};
use crate::cascade::local::Limits;
use crate::cascade::site::{Point, Site, draw, places, some_of, without};
use crate::cascade::{self, Cascade, Fitted};
use crate::data::Samples;
use crate::gpu::Gpu;
use crate::math::median;
use crate::{Progress, Result};
use rayon::prelude::*;

/// Coordinates of space whose spans differ by less than this factor are taken to share a unit.
const SAME_UNIT: f64 = 5.0;
/// No sample's stated error counts as less than the median's, or more, by over this factor.
const WIDEST_SIGMA: f64 = 1e3;

/// Outliers have set a column's scale if it falls below this share without them.
const SWAYED_SCALE: f64 = 0.5;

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
    options.check(samples)?;
    let scaling =
        |(output, name): (usize, &String)| Scaling::of(name, samples.column(output), options.log);
    let mut description = Description {
        method: options.method,
        coordinates: samples.coordinates().into(),
        bounds: Frame::around(samples)?,
        time: options.time,
        crs: options.crs,
        inverted: false,
        values: samples.value_names().iter().enumerate().map(scaling).collect::<Result<_>>()?,
    };
    let (mut fields, mut columns, outputs) =
        (Vec::<Field>::new(), Vec::new(), description.values.len());
    for output in 0..outputs {
        let progress = progress.part(output, outputs);
        let (field, mut report) = if options.method == Method::Auto {
            // What one column leaves of its share of the parameters goes to the later ones.
            let spent: usize = fields.iter().map(Field::parameters).sum();
            let parameters = options.max_parameters.map(|most| (most - spent) / (outputs - output));
            let limits = Limits {
                dims: description.bounds.dims(),
                aspect: aspect(&description),
                parameters,
                ridge: options.ridge,
                seed: options.seed,
            };
            let options =
                cascade::Options { limits, drop_outliers: options.outliers == Outliers::Auto };
            fit_cascade(gpu, &mut description, samples, output, options, progress)?
        } else {
            Field::train(
                gpu,
                &sites(&description, samples, output),
                description.bounds.dims(),
                options,
                progress,
            )?
        };
        let scaling = &description.values[output];
        for (row, error) in &mut report.held_out {
            let value = samples.row(*row).1[output];
            *error = value - scaling.to_user(scaling.to_unit(value) - *error);
        }
        columns.push(ColumnReport { name: scaling.name.clone(), ..report });
        fields.push(field);
    }
    let preview = if options.max_parameters.is_some() {
        Vec::new()
    } else {
        preview::keep(&description, samples)
    };
    let warnings = fixed_axes(&description);
    Ok(Fit { model: Model { description, fields, preview }, columns, warnings })
}

/// Outliers that set the column's scale cost the other values their digits, so then it is scaled
/// and fitted anew without them.
fn fit_cascade(
    gpu: &Gpu,
    description: &mut Description,
    samples: &Samples,
    output: usize,
    options: cascade::Options,
    mut progress: Progress,
) -> Result<(Field, ColumnReport)> {
    let mut outliers = Vec::new();
    loop {
        let mut sites = sites(description, samples, output);
        if !outliers.is_empty() {
            sites = without(&sites, &outliers);
        }
        let points = places(&some_of(&sites, 500, 0));
        let Fitted { cascade, held_out, noise, warped_patches, outliers: found } =
            Cascade::fit(gpu, sites, options, progress)?;
        let rows = without(&Vec::from_iter(0..samples.rows()), &outliers);
        outliers.extend(found.iter().map(|&index| rows[index]));
        outliers.sort_unstable();

        let scaling = &description.values[output];
        if !found.is_empty() {
            let kept = without(&Vec::from_iter(samples.column(output)), &outliers);
            let rescaled = Scaling::of(&scaling.name, kept.iter().copied(), scaling.log)?;
            if rescaled.scale < SWAYED_SCALE * scaling.scale {
                (description.values[output], progress) = (rescaled, Progress::SILENT);
                continue;
            }
        }
        let Cascade { waves, patches } = &cascade;
        let report = ColumnReport {
            name: String::new(),
            held_out: held_out.into_iter().map(|(index, error)| (rows[index], error)).collect(),
            noise: Some(scaling.scale * noise.sqrt()),
            waves: waves.as_ref().map_or(Ok(Vec::new()), |it| {
                description.describe(gpu, it, &points, scaling.scale)
            })?,
            global_blocks: waves.as_ref().map_or(0, |it| it.waves.len()),
            local_blocks: patches.iter().map(|it| it.count()).sum(),
            local_warps: warped_patches,
            outliers,
        };
        return Ok((Field::Auto(Box::new(cascade)), report));
    }
}

/// One column's samples on the unit box. The median stated error has a weight of 1.
fn sites(description: &Description, samples: &Samples, output: usize) -> Vec<Site> {
    let scaling = &description.values[output];
    let sigma = |row: usize| {
        Some(samples.sigma()?[row] / if scaling.log { samples.row(row).1[output] } else { 1.0 })
    };
    let usual = median(
        draw(samples.rows(), 10_001, 0).into_iter().filter_map(sigma).filter(|&it| it > 0.0),
    );
    let site = |row: usize| {
        let (point, values) = samples.row(row);
        let ratio = sigma(row)
            .filter(|_| usual > 0.0)
            .map_or(1.0, |it| (usual / it).clamp(WIDEST_SIGMA.recip(), WIDEST_SIGMA));
        Site {
            at: description.bounds.to_unit(point),
            value: scaling.to_unit(values[output]) as f32,
            weight: (ratio * ratio) as f32,
        }
    };
    (0..samples.rows()).into_par_iter().map(site).collect()
}

/// The unit box's sides as far as they can be told from the spans alone.
fn aspect(description: &Description) -> Point {
    let space =
        || description.bounds.axes().enumerate().filter(|(_, it)| description.is_space(it.0));
    let first = space().next().map_or(1.0, |(_, (_, half))| half);
    let mut aspect = [1.0; 4];
    for (axis, (_, half)) in space().filter(|(_, it)| (it.1 / first).ln().abs() < SAME_UNIT.ln()) {
        aspect[axis] = half / first;
    }
    aspect
}

fn fixed_axes(description: &Description) -> Vec<String> {
    let axes = description.coordinates.iter().zip(&description.bounds.bounds);
    let fixed = axes.filter(|(_, [low, high])| low == high).map(|(axis, _)| &axis.name);
    fixed.map(|name| format!("{name} does not vary, so the field is constant along it")).collect()
}
