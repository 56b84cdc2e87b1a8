//! The polynomial of a cut element that is nearest to data, which are sampled only in the open.

use crate::error::{Error, Result};
use crate::math::legendre::gauss;
use crate::stepper::basis::{self, FUNCTIONS};
use crate::stepper::mesh::Shape;
use glam::DVec2;
use nalgebra::DMatrix;

/// What bending costs, and sloping, beside the misfit. They settle how it goes on in the solid.
const BENDING: f64 = 1e-12;
const SLOPING: f64 = 1e-14;

/// Points of the unit square, and the matrix from the values there to the coefficients.
pub struct Fit {
    pub points: Vec<DVec2>,
    pub matrix: DMatrix<f64>,
}

impl Fit {
    pub fn new(shape: &Shape) -> Result<Self> {
        let mut rule = Vec::new();
        for strip in shape.strips() {
            let width = strip.to - strip.from;
            let point = |&(s, weight): &(f64, f64)| {
                (DVec2::new(strip.from + s * width, strip.y), weight * width * strip.height)
            };
            rule.extend(gauss(8).iter().map(point));
        }
        let area = rule.iter().map(|it| it.1).sum::<f64>().max(f64::MIN_POSITIVE);
        let [value, slope, bend] = [0, 1, 2].map(basis::gram);
        let mut normal = basis::pairs(|x, y| {
            BENDING * (bend[x] * value[y] + 2.0 * slope[x] * slope[y] + value[x] * bend[y])
                + SLOPING * (slope[x] * value[y] + value[x] * slope[y] + 1e-3 * value[x] * value[y])
        });
        let mut weighted = DMatrix::zeros(FUNCTIONS, rule.len());
        for (column, &(at, weight)) in rule.iter().enumerate() {
            let values = basis::functions(at, [0, 0]);
            normal.ger(weight / area, &values, &values, 1.0);
            weighted.set_column(column, &(weight / area * values));
        }
        if !normal.lu().solve_mut(&mut weighted) {
            return Err(Error::Internal("the data of a cut cell could not be fitted".into()));
        }
        Ok(Self { points: rule.into_iter().map(|it| it.0).collect(), matrix: weighted })
    }
}
