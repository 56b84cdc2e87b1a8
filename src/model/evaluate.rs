//! A model's values, derivatives and uncertainty at points.

use super::{Method, Model, Scaling};
use crate::cascade::pieces::{BATCH, LEAST_PIECE, in_pieces};
use crate::cascade::site::sweep_order;
use crate::data::{Request, Response};
use crate::error::{Result, refuse};
use crate::gpu::Gpu;
use crate::progress::Progress;

/// Something to know about a field, in the user's units. Coordinates count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quantity {
    /// The field itself.
    Value,
    /// Its derivative by a coordinate.
    Derivative(usize),
    /// Its second derivative by two coordinates, which may be the same.
    SecondDerivative(usize, usize),
    /// The sum of its second derivatives by each coordinate that is not time.
    Laplacian,
    /// Its standard deviation, without the sampling noise.
    Std,
}

/// One part of one of a request's jets, and the factor that turns it into the user's units.
struct Pick {
    pass: usize,
    part: usize,
    factor: f64,
}

impl Model {
    /// The fields at points, given one row after another: a value for each point and field.
    /// A point with a NaN coordinate gives NaN.
    pub fn evaluate(&self, gpu: &Gpu, points: &[f64]) -> Result<Vec<f64>> {
        self.evaluate_with(gpu, points, &[Quantity::Value])
    }

    /// For each point, the quantities of the first field, then those of the next.
    pub fn evaluate_with(
        &self,
        gpu: &Gpu,
        points: &[f64],
        quantities: &[Quantity],
    ) -> Result<Vec<f64>> {
        self.evaluate_with_progress(gpu, points, quantities, Progress::SILENT)
    }

    /// The same, and reports how far it has come.
    pub fn evaluate_with_progress(
        &self,
        gpu: &Gpu,
        points: &[f64],
        quantities: &[Quantity],
        progress: Progress,
    ) -> Result<Vec<f64>> {
        let (dims, width) = (self.coordinates().len(), self.column_names(quantities)?.len());
        if !points.len().is_multiple_of(dims) {
            refuse!("{} numbers do not make points of {dims} coordinates", points.len());
        }
        let count = points.len() / dims;
        if count > u32::MAX as usize {
            refuse!("{count} points are too many for one call; evaluate them in parts");
        }
        let (request, picks) = self.request(quantities);
        let point = |row: usize| &points[row * dims..][..dims];
        let place = |row: usize| self.description.bounds.to_unit(point(row));
        let mut order = if count > LEAST_PIECE {
            sweep_order(count, place)
        } else {
            (0..count as u32).collect()
        };
        order.retain(|&row| !point(row as usize).iter().any(|x| x.is_nan()));
        let piece = |rows: &[u32]| {
            let places = Vec::from_iter(rows.iter().map(|&row| place(row as usize)));
            let mut found = vec![0.0; rows.len() * width];
            let fields = self.fields.iter().zip(&self.description.values);
            for (output, (field, scaling)) in fields.enumerate() {
                let response = field.respond(gpu, &places, &request)?;
                for (index, cells) in found.chunks_mut(width).enumerate() {
                    for (cell, picks) in cells[output * picks.len()..].iter_mut().zip(&picks) {
                        *cell = read(&response, index, picks.as_deref(), scaling);
                    }
                }
            }
            Ok(found)
        };
        let mut results = vec![f64::NAN; count * width];
        for (batch, rows) in order.chunks(BATCH).enumerate() {
            progress.report((batch * BATCH) as f64 / count as f64);
            let pieces = in_pieces(rows, piece)?;
            for (&row, cells) in rows.iter().zip(pieces.iter().flat_map(|it| it.chunks(width))) {
                results[row as usize * width..][..width].copy_from_slice(cells);
            }
        }
        progress.report(1.0);
        Ok(results)
    }

    /// The names of the columns of [`Self::evaluate_with`], like `u`, `u_x`, `u_xy`, `u_laplacian`
    /// and `u_std`. Refuses what the model cannot give.
    pub fn column_names(&self, quantities: &[Quantity]) -> Result<Vec<String>> {
        let name = |index: usize| match self.coordinates().get(index) {
            Some(coordinate) => Ok(&coordinate.name),
            None => refuse!("the model has no coordinate {index}; they count from 0"),
        };
        let suffix = |quantity: &Quantity| match (*quantity, self.method()) {
            (Quantity::Value, _) => Ok(String::new()),
            (Quantity::Std, _) if self.description.inverted => {
                refuse!("an inverted coefficient has no uncertainty; leave --std out")
            }
            (Quantity::Std, Method::Auto) => Ok("_std".into()),
            (Quantity::Std, method) | (_, method @ (Method::Siren | Method::Grid)) => {
                let lacking =
                    if *quantity == Quantity::Std { "uncertainty" } else { "derivatives" };
                refuse!(
                    "a model of the {method} method has no {lacking}; fit it with --method auto"
                )
            }
            (Quantity::Derivative(a), _) => Ok(format!("_{}", name(a)?)),
            (Quantity::SecondDerivative(a, b), _) => Ok(format!("_{}{}", name(a)?, name(b)?)),
            (Quantity::Laplacian, _) if self.space().is_empty() => {
                refuse!("the model has no coordinate of space, and so no Laplacian")
            }
            (Quantity::Laplacian, _) => Ok("_laplacian".into()),
        };
        let suffixes = quantities.iter().map(suffix).collect::<Result<Vec<_>>>()?;
        if suffixes.is_empty() {
            refuse!("no quantity was asked for");
        }
        let names = self.value_names().into_iter();
        Ok(names
            .flat_map(|name| suffixes.iter().map(move |suffix| format!("{name}{suffix}")))
            .collect())
    }

    /// The fewest passes that yield the quantities, and what each sums. `None` stands for `Std`.
    fn request(&self, quantities: &[Quantity]) -> (Request, Vec<Option<Vec<Pick>>>) {
        let axis = |coordinate: usize| self.description.bounds.axis_of(coordinate);
        let seconds = |quantity: &Quantity| -> Vec<([usize; 2], f64)> {
            let pairs = match *quantity {
                Quantity::SecondDerivative(a, b) => vec![(a, b)],
                Quantity::Laplacian => self.space().into_iter().map(|a| (a, a)).collect(),
                _ => Vec::new(),
            };
            let pairs = pairs.into_iter().filter_map(|(a, b)| axis(a).zip(axis(b)));
            pairs.map(|((a, by_a), (b, by_b))| ([a.min(b), a.max(b)], by_a * by_b)).collect()
        };
        let first = |quantity: &Quantity| {
            if let Quantity::Derivative(a) = quantity { axis(*a) } else { None }
        };
        let mut axes: Vec<[usize; 2]> =
            quantities.iter().flat_map(seconds).map(|it| it.0).collect();
        axes.sort_unstable();
        axes.dedup();
        let mut lone: Vec<usize> = quantities.iter().filter_map(first).map(|it| it.0).collect();
        lone.retain(|axis| !axes.as_flattened().contains(axis));
        axes.extend(lone.chunks(2).map(|pair| [pair[0], pair[pair.len() - 1]]));

        let picks = |quantity: &Quantity| {
            let second = |(pair, factor)| {
                Some(Pick { pass: axes.iter().position(|it| *it == pair)?, part: 3, factor })
            };
            let first = first(quantity).and_then(|(axis, factor)| {
                let at = axes.as_flattened().iter().position(|&it| it == axis)?;
                Some(Pick { pass: at / 2, part: 1 + at % 2, factor })
            });
            let value =
                (*quantity == Quantity::Value).then_some(Pick { pass: 0, part: 0, factor: 1.0 });
            let all = seconds(quantity).into_iter().filter_map(second).chain(first).chain(value);
            (*quantity != Quantity::Std).then(|| all.collect())
        };
        let picks = quantities.iter().map(picks).collect();
        (Request { axes, variance: quantities.contains(&Quantity::Std) }, picks)
    }
}

fn read(response: &Response, index: usize, picks: Option<&[Pick]>, scaling: &Scaling) -> f64 {
    let Some(picks) = picks else {
        return scaling
            .spread_to_user(response.jets[0][index].0[0], response.variances[index].sqrt());
    };
    let part = |pick: &Pick| {
        pick.factor * scaling.jet_to_user(response.jets[pick.pass][index]).0[pick.part]
    };
    picks.iter().map(part).fold(0.0, |sum, part| sum + part)
}
