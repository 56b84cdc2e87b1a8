//! Scattered measurements.

use crate::error::{Result, refuse};
use serde::{Deserialize, Serialize};

/// The most coordinates that a field can have.
pub const MAX_DIMS: usize = 4;
/// The most value columns that one model can hold.
pub const MAX_OUTPUTS: usize = 64;
/// The most rows that a table can have.
pub const MAX_ROWS: usize = 100_000_000;

/// What a coordinate is called and how it is written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coordinate {
    /// The name of its column.
    pub name: String,
    /// Whether it holds dates, as days since 1970-01-01T00:00Z.
    pub dates: bool,
}

impl Coordinate {
    /// A coordinate of plain numbers.
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), dates: false }
    }

    /// The coordinates of a table without names: `x`, `y`, `z` and `w`.
    pub fn unnamed(dims: usize) -> Vec<Self> {
        ["x", "y", "z", "w"].into_iter().take(dims).map(Self::named).collect()
    }
}

/// Finite values at finite points, in the user's units.
#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    coordinates: Vec<Coordinate>,
    value_names: Vec<String>,
    points: Vec<f64>,
    values: Vec<f64>,
    sigma: Option<Vec<f64>>,
}

impl Samples {
    /// One value, called `u`, at each point. `points` holds `dims` numbers for each value.
    pub fn new(points: &[f64], dims: usize, values: &[f64]) -> Result<Self> {
        check_dims(dims)?;
        Self::named(Coordinate::unnamed(dims), points.into(), vec!["u".into()], values.into())
    }

    /// Named columns. `points` and `values` hold one row after another.
    pub fn named(
        coordinates: Vec<Coordinate>,
        points: Vec<f64>,
        value_names: Vec<String>,
        values: Vec<f64>,
    ) -> Result<Self> {
        let (dims, outputs) = (coordinates.len(), value_names.len());
        check_dims(dims)?;
        if !(1..=MAX_OUTPUTS).contains(&outputs) {
            refuse!("a model holds 1 to {MAX_OUTPUTS} value columns, not {outputs}");
        }
        let rows = values.len() / outputs;
        if points.len() != rows * dims || values.len() != rows * outputs {
            refuse!(
                "{} coordinates and {} values do not make rows of {dims} and {outputs}",
                points.len(),
                values.len()
            );
        }
        if !(1..=MAX_ROWS).contains(&rows) {
            refuse!("a fit needs 1 to {MAX_ROWS} samples, not {rows}");
        }
        for (numbers, width) in [(&points, dims), (&values, outputs)] {
            if let Some(at) = numbers.iter().position(|number| !number.is_finite()) {
                refuse!("sample {} holds {}; leave it out", at / width + 1, numbers[at]);
            }
        }
        Ok(Self { coordinates, value_names, points, values, sigma: None })
    }

    /// States the standard error of each row, in the units of the values.
    pub fn with_sigma(mut self, sigma: Vec<f64>) -> Result<Self> {
        if sigma.len() != self.rows() {
            refuse!("there are {} errors for {} samples", sigma.len(), self.rows());
        }
        if let Some(at) = sigma.iter().position(|error| !error.is_finite() || *error < 0.0) {
            refuse!("sample {} has the error {}; an error is zero or more", at + 1, sigma[at]);
        }
        self.sigma = Some(sigma);
        Ok(self)
    }

    /// The number of samples.
    pub fn rows(&self) -> usize {
        self.points.len() / self.dims()
    }

    /// The number of coordinates.
    pub fn dims(&self) -> usize {
        self.coordinates.len()
    }

    /// The coordinates' names and kinds.
    pub fn coordinates(&self) -> &[Coordinate] {
        &self.coordinates
    }

    /// The names of the value columns.
    pub fn value_names(&self) -> &[String] {
        &self.value_names
    }

    /// The points, one row after another.
    pub fn points(&self) -> &[f64] {
        &self.points
    }

    /// One sample's point and values.
    pub fn row(&self, row: usize) -> (&[f64], &[f64]) {
        let (dims, outputs) = (self.dims(), self.value_names.len());
        (&self.points[row * dims..][..dims], &self.values[row * outputs..][..outputs])
    }

    /// The values of one column.
    pub fn column(&self, output: usize) -> impl Iterator<Item = f64> + Clone + '_ {
        self.values.iter().skip(output).step_by(self.value_names.len()).copied()
    }

    /// Each row's standard error, if stated.
    pub fn sigma(&self) -> Option<&[f64]> {
        self.sigma.as_deref()
    }
}

fn check_dims(dims: usize) -> Result<()> {
    if !(1..=MAX_DIMS).contains(&dims) {
        refuse!("a field has 1 to {MAX_DIMS} coordinates, not {dims}");
    }
    Ok(())
}
