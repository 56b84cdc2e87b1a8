//! The samples that a model keeps, for its figures and to tell how far a point is from the data.

use super::{Description, Model};
use crate::cascade::pieces::LEAST_PIECE;
use crate::data::Samples;
use rayon::prelude::*;

/// More samples than this are thinned to one in each of as many cells.
const MOST_KEPT: usize = 1 << 16;

/// The kept samples in unit coordinates and values, a row each.
pub(super) fn keep(description: &Description, samples: &Samples) -> Vec<f32> {
    let dims = description.bounds.dims();
    let side: usize = 1 << (MOST_KEPT.ilog2() as usize / dims);
    let along = |x: &f64| (((x + 1.0) / 2.0 * side as f64) as usize).min(side - 1);
    let unit = |row: usize| description.bounds.to_unit(samples.row(row).0);
    let cell =
        |row: usize| unit(row)[..dims].iter().fold(0, |cell, x| cell * side + along(x)) as u16;
    let rows = (0..samples.rows()).into_par_iter().with_min_len(LEAST_PIECE);
    let (mut kept, mut taken) = (Vec::new(), vec![false; MOST_KEPT]);
    for (row, cell) in rows.map(cell).collect::<Vec<_>>().into_iter().enumerate() {
        if samples.rows() <= MOST_KEPT || !std::mem::replace(&mut taken[usize::from(cell)], true) {
            let values = description
                .values
                .iter()
                .zip(samples.row(row).1)
                .map(|(it, value)| it.to_unit(*value));
            let numbers = unit(row).into_iter().take(dims).chain(values);
            kept.extend(numbers.map(|number| number.clamp(-1e30, 1e30) as f32));
        }
    }
    kept
}

impl Model {
    /// The samples that it keeps, in single precision: all up to 65,536, and of more, one in each
    /// of as many cells. A model that was inverted, or held to a number of parameters, keeps none.
    pub fn preview(&self) -> Option<Samples> {
        let Description { coordinates, bounds, values: columns, .. } = &self.description;
        let (mut points, mut values) = (Vec::new(), Vec::new());
        for row in self.preview.chunks(bounds.dims() + columns.len()) {
            let row: Vec<f64> = row.iter().copied().map(f64::from).collect();
            let (point, row_values) = row.split_at(bounds.dims());
            points.extend(bounds.to_user(point));
            values.extend(columns.iter().zip(row_values).map(|(it, value)| it.to_user(*value)));
        }
        Samples::named(coordinates.clone(), points, self.value_names(), values).ok()
    }
}
