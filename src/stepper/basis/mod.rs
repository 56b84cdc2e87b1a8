//! The continuously differentiable piecewise quintics in which every field is held.
//!
//! Along an axis, a cell has six functions: a value and a slope at each end, and between them two
//! Legendre polynomials integrated twice. Halving the cells adds exactly the paper's
//! twice-integrated multiwavelets. In the plane they pair up into 3 x 3 sites of four coefficients,
//! of which neighbouring cells share the outer ones.

mod levels;
mod wavelet;

pub use levels::{coarsen, detail, mother, refine};
pub use wavelet::{ORDER, TwoScale, wavelets};

use glam::DVec2;
use nalgebra::{SMatrix, SVector};

/// The sites of a cell, row after row from the bottom left.
pub const SITES: usize = 9;
/// The functions of a cell.
pub const FUNCTIONS: usize = 4 * SITES;

/// A number for each function of a cell.
pub type Row = SVector<f64, FUNCTIONS>;
/// A number for each pair of them.
pub type Square = SMatrix<f64, FUNCTIONS, FUNCTIONS>;
/// A field's coefficients, a site each.
pub type Coefficients = Vec<[f32; 4]>;

/// The coefficients of the constant 1, along an axis.
const ONE: [f64; 6] = [1.0, 0.0, 21.0 / 16.0, 0.0, 1.0, 0.0];

/// The six functions' coefficients of 1, s, s^2 and so on.
///
/// The bubbles are `16 s^2 (1-s)^2` and `64 s^2 (1-s)^2 (2s-1)`. The ends' functions are Hermite's
/// cubics, made orthogonal to them: f32 could not tell the plain ones apart in a cut cell.
const POWERS: [[f64; 6]; 6] = [
    [1.0, 0.0, -35.5, 111.0, -120.5, 44.0],
    [0.0, 1.0, -7.0, 16.5, -16.0, 5.5],
    [0.0, 0.0, 16.0, -32.0, 16.0, 0.0],
    [0.0, 0.0, -64.0, 256.0, -320.0, 128.0],
    [0.0, 0.0, 14.5, -69.0, 99.5, -44.0],
    [0.0, 0.0, -1.5, 7.5, -11.5, 5.5],
];

/// The coefficients of the constant 1 in a cell.
pub fn one() -> Row {
    product(ONE, ONE)
}

/// A derivative of the six functions of one axis, at `s` between 0 and 1.
pub fn shapes(s: f64, derivative: usize) -> [f64; 6] {
    let falling = |power: usize| (power + 1 - derivative..=power).product::<usize>() as f64;
    let factors: [f64; 6] =
        std::array::from_fn(|power| if power < derivative { 0.0 } else { falling(power) });
    POWERS.map(|powers| {
        (derivative..6).rev().fold(0.0, |sum, power| sum * s + factors[power] * powers[power])
    })
}

/// Which of the six along x, and which along y, a cell's function is the product of.
pub fn factors(function: usize) -> [usize; 2] {
    let (site, part) = (function / 4, function % 4);
    [2 * (site % 3) + part % 2, 2 * (site / 3) + part / 2]
}

/// Derivatives along x and y of a cell's functions, at a point of the unit square.
pub fn functions(at: DVec2, [along_x, along_y]: [usize; 2]) -> Row {
    product(shapes(at.x, along_x), shapes(at.y, along_y))
}

/// The products of six numbers for x and six for y, in the order of a cell's functions.
pub fn product(x: [f64; 6], y: [f64; 6]) -> Row {
    Row::from_fn(|function, _| {
        let [i, j] = factors(function);
        x[i] * y[j]
    })
}

/// A number for each pair of a cell's functions, from their pair of factors along x and along y.
pub fn pairs(entry: impl Fn((usize, usize), (usize, usize)) -> f64) -> Square {
    Square::from_fn(|row, column| {
        let ([i, j], [k, l]) = (factors(row), factors(column));
        entry((i, k), (j, l))
    })
}

/// The integrals over a cell of products of this derivative of the six functions.
pub fn gram(derivative: usize) -> SMatrix<f64, 6, 6> {
    let at_points = crate::math::legendre::gauss(6).iter().map(|&(s, weight)| {
        let values = SVector::from(shapes(s, derivative));
        weight * values * values.transpose()
    });
    at_points.sum()
}

/// The coefficients of one cell.
pub fn gather(field: &[[f32; 4]], sites: &[u32; SITES]) -> Row {
    Row::from_fn(|function, _| field[sites[function / 4] as usize][function % 4].into())
}

/// Multiplies a field by a number.
pub fn rescale(field: &mut Coefficients, by: f64) {
    field.as_flattened_mut().iter_mut().for_each(|it| *it = (f64::from(*it) * by) as f32);
}
