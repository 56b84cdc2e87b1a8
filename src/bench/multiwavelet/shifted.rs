//! The paper's baseline for Example 3: one polynomial over all of space and time, of shifted Legendre
//! polynomials, whose squared residual is least.

use crate::math::legendre::{gauss, integrals, orthonormal};
use nalgebra::{DMatrix, DVector};
use std::f64::consts::PI;

/// The polynomials along each axis.
pub const TERMS: usize = 9;
const POINTS: usize = TERMS + 3;

/// The functions of x or y: Legendre's, integrated twice, and zero at both ends.
fn across(x: f64) -> DVector<f64> {
    let twice = |x: f64| -> DVector<f64> {
        let term = |&(s, weight): &(f64, f64)| {
            x * weight * DVector::from_row_slice(&integrals::<TERMS>(s * x))
        };
        gauss(POINTS).iter().map(term).sum()
    };
    twice(x) - x * twice(1.0)
}

/// The solution at t = 1, at these points.
///
/// It is the initial field plus the polynomial, whose functions of time are Legendre's integrated once.
pub fn example_3(points: &[[f64; 2]]) -> Vec<f64> {
    let start = |x: f64, y: f64| (PI * x).sin() * (PI * y).sin();
    let sampled = |functions: &dyn Fn(f64) -> DVector<f64>| {
        let row = |&(s, weight): &(f64, f64)| weight.sqrt() * functions(s).transpose();
        DMatrix::from_rows(&Vec::from_iter(gauss(POINTS).iter().map(row)))
    };
    let plain = sampled(&|s| DVector::from_row_slice(&orthonormal::<TERMS>(s)));
    let (space, time) =
        (sampled(&across), sampled(&|s| DVector::from_row_slice(&integrals::<TERMS>(s))));
    let laplacian = space.kronecker(&plain) + plain.kronecker(&space);
    let residual = plain.kronecker(&space.kronecker(&space)) - time.kronecker(&laplacian);
    let sine = sampled(&|s| DVector::from_element(1, (PI * s).sin()));
    let wanted = -2.0 * PI * PI * plain.column(0).kronecker(&sine.kronecker(&sine));
    let factors = residual.qr();
    let solution = factors.r().solve_upper_triangular(&factors.q().tr_mul(&wanted));
    let end = DVector::from_row_slice(&integrals::<TERMS>(1.0));
    let at = |&[x, y]: &[f64; 2]| {
        let functions = end.kronecker(&across(y).kronecker(&across(x)));
        solution.as_ref().map_or(f64::NAN, |it| start(x, y) + functions.dot(it))
    };
    points.iter().map(at).collect()
}
