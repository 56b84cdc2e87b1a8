//! A fitted field in the user's units: fitting, evaluating and storing it.

mod coverage;
mod evaluate;
mod field;
mod fit;
mod frame;
mod options;
mod preview;
mod report;
mod store;

pub use coverage::{Blanked, Coverage};
pub use evaluate::Quantity;
pub use fit::{fit, fit_with_progress};
pub use options::{FitOptions, Method, Outliers};
pub use report::{ColumnReport, Fit, WaveReport};

use crate::data::{Axis, Coordinate};
use crate::formats::Crs;
use field::Field;
use frame::{Frame, Scaling};
use serde::{Deserialize, Serialize};

/// All of a model but its tensors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Description {
    method: Method,
    coordinates: Vec<Coordinate>,
    bounds: Frame,
    time: Option<usize>,
    crs: Option<Crs>,
    inverted: bool,
    values: Vec<Scaling>,
}

impl Description {
    fn is_space(&self, coordinate: usize) -> bool {
        self.time != Some(coordinate) && !self.coordinates[coordinate].dates
    }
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

    /// The coordinates that are not time, counted from 0.
    pub fn space(&self) -> Vec<usize> {
        (0..self.coordinates().len()).filter(|&it| self.description.is_space(it)).collect()
    }

    /// The reference system of the first two coordinates of space, if one was given.
    pub fn crs(&self) -> Option<Crs> {
        self.description.crs
    }

    /// The least and the greatest sampled position along each coordinate.
    pub fn bounds(&self) -> &[[f64; 2]] {
        &self.description.bounds.bounds
    }

    /// The same as axes of two nodes.
    pub fn extent(&self) -> Vec<Axis> {
        self.bounds().iter().map(|&[low, high]| Axis { low, high, nodes: 2 }).collect()
    }

    /// The names of its fields.
    pub fn value_names(&self) -> Vec<String> {
        self.description.values.iter().map(|column| column.name.clone()).collect()
    }

    /// The real numbers that define its fields.
    pub fn parameters(&self) -> usize {
        self.fields.iter().map(Field::parameters).sum()
    }

    /// Marks it as a coefficient, which has no samples or uncertainty of its own.
    pub(crate) fn into_inverted(mut self) -> Self {
        self.description.inverted = true;
        self.preview.clear();
        self
    }
}
