//! A model's values at points.

use super::Model;
use crate::error::{Result, refuse};
use crate::gpu::Gpu;

/// The points on the device at one time.
const BATCH: usize = 1 << 18;

impl Model {
    /// The fields at points, given one row after another: a value for each point and field.
    /// A point with a NaN coordinate gives NaN.
    pub fn evaluate(&self, gpu: &Gpu, points: &[f64]) -> Result<Vec<f64>> {
        let (dims, outputs) = (self.coordinates().len(), self.fields.len());
        if !points.len().is_multiple_of(dims) {
            refuse!("{} numbers do not make points of {dims} coordinates", points.len());
        }
        let mut results = vec![f64::NAN; points.len() / dims * outputs];
        for (points, results) in
            points.chunks(BATCH * dims).zip(results.chunks_mut(BATCH * outputs))
        {
            let to_unit = |point| self.description.bounds.to_unit(point).map(|x| x as f32);
            let unit: Vec<_> = points.chunks(dims).map(to_unit).collect();
            for (output, field) in self.fields.iter().enumerate() {
                let rows = points.chunks(dims).zip(results.chunks_mut(outputs));
                for ((point, row), value) in rows.zip(field.values(gpu, &unit)?) {
                    if !point.iter().any(|x| x.is_nan()) {
                        row[output] = self.description.values[output].to_user(value.into());
                    }
                }
            }
        }
        Ok(results)
    }
}
