//! The user's units and the kernels'. Centring in f64 keeps map-sized offsets out of f32.

use crate::data::{MAX_DIMS, Samples};
use crate::error::{Result, refuse};
use serde::{Deserialize, Serialize};

/// Farther than this many half-widths from the samples, every field is taken as it is there.
const FARTHEST: f64 = 1e6;

/// The samples' bounding box, which maps to `[-1, 1]` along each axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Frame {
    pub bounds: Vec<[f64; 2]>,
}

impl Frame {
    pub fn around(samples: &Samples) -> Result<Self> {
        let dims = samples.dims();
        let along = |axis| range(samples.points().iter().skip(axis).step_by(dims).copied());
        let frame = Self { bounds: (0..dims).map(along).collect() };
        if !frame.is_sound() {
            refuse!("the coordinates span more than a 64-bit float can hold; rescale them");
        }
        Ok(frame)
    }

    pub fn is_sound(&self) -> bool {
        self.bounds.iter().all(|[low, high]| low <= high && (high - low).is_finite())
    }

    /// An axis that does not vary maps to zero, so that no field depends on it.
    pub fn to_unit(&self, point: &[f64]) -> [f64; MAX_DIMS] {
        let mut unit = [0.0; MAX_DIMS];
        for ((unit, x), [low, high]) in unit.iter_mut().zip(point).zip(&self.bounds) {
            if high > low && !x.is_nan() {
                *unit = ((x - low) / (high - low) * 2.0 - 1.0).clamp(-FARTHEST, FARTHEST);
            }
        }
        unit
    }

    pub fn to_user(&self, unit: &[f64]) -> impl Iterator<Item = f64> {
        unit.iter().zip(&self.bounds).map(|(x, [low, high])| low + (x + 1.0) / 2.0 * (high - low))
    }
}

/// A value column: the field in its units is `offset + scale * f`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Scaling {
    pub name: String,
    pub offset: f64,
    pub scale: f64,
}

impl Scaling {
    /// The mean and the standard deviation.
    pub fn of(name: &str, values: impl Iterator<Item = f64> + Clone) -> Result<Self> {
        let [low, high] = range(values.clone());
        if !(high - low).is_finite() {
            refuse!("the values of {name} span more than a 64-bit float can hold; rescale them");
        }
        // Working on [0, 1] keeps squares from overflowing or vanishing.
        let unit = values.map(|value| if high > low { (value - low) / (high - low) } else { 0.0 });
        let count = unit.clone().count() as f64;
        let mean = unit.clone().sum::<f64>() / count;
        let variance = unit.map(|value| (value - mean).powi(2)).sum::<f64>() / count;
        let (offset, scale) = (low + mean * (high - low), variance.sqrt() * (high - low));
        Ok(Self { name: name.into(), offset, scale })
    }

    pub fn to_unit(&self, value: f64) -> f64 {
        if self.scale > 0.0 { (value - self.offset) / self.scale } else { 0.0 }
    }

    pub fn to_user(&self, unit: f64) -> f64 {
        self.offset + self.scale * unit
    }
}

fn range(numbers: impl Iterator<Item = f64>) -> [f64; 2] {
    numbers.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], x| [low.min(x), high.max(x)])
}
