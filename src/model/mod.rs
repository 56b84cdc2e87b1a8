//! A fitted field in the user's units: fitting, evaluating and storing it.

mod evaluate;
mod field;
mod fit;
mod frame;
mod options;
mod store;

pub use fit::{ColumnReport, Fit, fit, fit_with_progress};
pub use options::{FitOptions, Method};

use crate::data::{Coordinate, Samples};
use field::Field;
use frame::{Frame, Scaling};
use serde::{Deserialize, Serialize};

/// The most samples that a model keeps for its figures.
const PREVIEW_ROWS: usize = 2000;

/// All of a model but its tensors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Description {
    method: Method,
    coordinates: Vec<Coordinate>,
    bounds: Frame,
    values: Vec<Scaling>,
}

/// Continuous fields over one to four coordinates, one for each value column.
///
/// A model lives on the host and belongs to no device.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    description: Description,
    fields: Vec<Field>,
    /// Some samples in unit coordinates and values, a row each.
    preview: Vec<f32>,
}

impl Model {
    /// How it was fitted.
    pub fn method(&self) -> Method {
        self.description.method
    }

    /// Its coordinates.
    pub fn coordinates(&self) -> &[Coordinate] {
        &self.description.coordinates
    }

    /// The least and the greatest sampled position along each coordinate.
    pub fn bounds(&self) -> &[[f64; 2]] {
        &self.description.bounds.bounds
    }

    /// The names of its fields.
    pub fn value_names(&self) -> Vec<String> {
        self.description.values.iter().map(|column| column.name.clone()).collect()
    }

    /// The real numbers that define its fields.
    pub fn parameters(&self) -> usize {
        self.fields.iter().map(Field::parameters).sum()
    }

    /// The samples that it keeps for figures: up to 2000, in single precision.
    pub fn preview(&self) -> Option<Samples> {
        let Description { coordinates, bounds, values: columns, .. } = &self.description;
        let (mut points, mut values) = (Vec::new(), Vec::new());
        for row in self.preview.chunks(coordinates.len() + columns.len()) {
            let row: Vec<f64> = row.iter().copied().map(f64::from).collect();
            let (point, row_values) = row.split_at(coordinates.len());
            points.extend(bounds.to_user(point));
            values.extend(columns.iter().zip(row_values).map(|(it, value)| it.to_user(*value)));
        }
        Samples::named(coordinates.clone(), points, self.value_names(), values).ok()
    }
}
