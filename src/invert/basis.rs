//! Polynomials and test functions on a grid of cell centres over `[-1, 1]^dims`.

use crate::math::chebyshev;
use nalgebra::DMatrix;

pub struct Basis {
    pub dims: usize,
    /// The grid's cells along each axis.
    pub side: usize,
    /// The knot intervals of the test functions along each axis.
    intervals: usize,
    /// Each polynomial's degree along each axis, in order of total degree.
    pub powers: Vec<Vec<usize>>,
    pub most_degree: usize,
}

/// What an equation is tested with: the quadratic B-splines that vanish on the edges.
#[derive(Clone, Copy, PartialEq)]
pub enum Tests {
    Values,
    /// Their derivatives along an axis.
    Slopes(usize),
}

impl Basis {
    pub fn new(dims: usize) -> Self {
        let (side, intervals, most_degree) =
            [(4096, 128, 20), (256, 32, 12), (60, 10, 6)][dims - 1];
        let all = (0..(most_degree + 1usize).pow(dims as u32))
            .map(|index| digits(index, most_degree + 1, dims));
        let mut powers: Vec<Vec<usize>> =
            all.filter(|it| it.iter().sum::<usize>() <= most_degree).collect();
        powers.sort_by_key(|it| it.iter().sum::<usize>());
        Self { dims, side, intervals, powers, most_degree }
    }

    /// The polynomials up to a total degree.
    pub fn terms(&self, degree: usize) -> usize {
        self.powers.partition_point(|it| it.iter().sum::<usize>() <= degree)
    }

    pub fn knot_spacing(&self) -> f64 {
        2.0 / self.intervals as f64
    }

    /// A polynomial at every cell.
    pub fn on_grid(&self, coefficients: &[f64]) -> Vec<f64> {
        let degrees = self.most_degree + 1;
        let mut values = vec![0.0; degrees.pow(self.dims as u32)];
        for (powers, coefficient) in self.powers.iter().zip(coefficients) {
            values[powers.iter().rev().fold(0, |index, power| index * degrees + power)] =
                *coefficient;
        }
        let factors = DMatrix::from_fn(degrees, self.side, |degree, cell| {
            chebyshev(degree, self.position(cell))
        });
        (0..self.dims).fold(values, |values, _| along_first_axis(values, &factors))
    }

    /// The covariance of the tests of `a laplacian(e) + c e`, where the error `e` is independent
    /// from cell to cell. `at` gives a cell's `a`, `c` and variance, and `halves` the box's half sides.
    pub fn covariance(&self, halves: &[f64], at: impl Fn(usize) -> [f64; 3]) -> DMatrix<f64> {
        let (count, per_unit) = (self.count(), self.knot_spacing().recip());
        let reaching = Vec::from_fn(self.side, |cell| self.reaching(cell));
        let mut covariance =
            DMatrix::zeros(count.pow(self.dims as u32), count.pow(self.dims as u32));
        for cell in 0..self.cells() {
            let mut tests = vec![(0, 1.0, 0.0)];
            for (along, half) in digits(cell, self.side, self.dims).into_iter().zip(halves).rev() {
                let scale = (per_unit / half).powi(2);
                let extend = |&(index, value, laplacian): &(usize, f64, f64)| {
                    reaching[along].iter().map(move |&(test, [own, _, bend])| {
                        (index * count + test, value * own, laplacian * own + value * bend * scale)
                    })
                };
                tests = tests.iter().flat_map(extend).collect();
            }
            let [a, c, variance] = at(cell);
            for &(column, value, laplacian) in &tests {
                let weight = variance * (a * laplacian + c * value);
                tests.iter().for_each(|&(row, value, laplacian)| {
                    covariance[(row, column)] += weight * (a * laplacian + c * value);
                });
            }
        }
        covariance
    }

    pub fn cells(&self) -> usize {
        self.side.pow(self.dims as u32)
    }

    /// The centre of a cell along one axis.
    pub fn position(&self, cell: usize) -> f64 {
        (2 * cell + 1) as f64 / self.side as f64 - 1.0
    }

    /// Every polynomial at a point.
    pub fn polynomials(&self, at: &[f64]) -> Vec<f64> {
        self.powers
            .iter()
            .map(|powers| {
                powers.iter().zip(at).map(|(&it, &x)| chebyshev(it, x.clamp(-1.0, 1.0))).product()
            })
            .collect()
    }

    /// A field on the grid, summed under each test function.
    pub fn tested(&self, field: &[f64], tests: Tests) -> Vec<f64> {
        self.contract(field, tests, 1)
    }

    /// The same for the field times each polynomial, a column each.
    pub fn tested_with_polynomials(&self, field: &[f64], tests: Tests) -> DMatrix<f64> {
        let (count, degrees) = (self.count(), self.most_degree + 1);
        let sums = self.contract(field, tests, degrees);
        let rows: Vec<_> =
            (0..count.pow(self.dims as u32)).map(|row| digits(row, count, self.dims)).collect();
        DMatrix::from_fn(rows.len(), self.powers.len(), |row, column| {
            let pairs = rows[row].iter().zip(&self.powers[column]).rev();
            sums[pairs.fold(0, |index, (test, power)| (index * count + test) * degrees + power)]
        })
    }

    /// The tests along each axis.
    fn count(&self) -> usize {
        self.intervals - 2
    }

    /// The tests that reach a cell of an axis, each with what [`spline`] gives there.
    fn reaching(&self, cell: usize) -> Vec<(usize, [f64; 3])> {
        let t = (self.position(cell) + 1.0) / self.knot_spacing();
        let tests = (t as usize).saturating_sub(2)..self.count().min(t as usize + 1);
        tests.map(|test| (test, spline(t - test as f64))).collect()
    }

    /// Sums over one axis after another, since tests and polynomials are products along the axes.
    fn contract(&self, field: &[f64], tests: Tests, degrees: usize) -> Vec<f64> {
        let mut sums = field.to_vec();
        for axis in 0..self.dims {
            // As in `along_first_axis`, but only three tests reach a cell.
            let lines = DMatrix::from_vec(self.side, sums.len() / self.side, sums).transpose();
            let mut next = DMatrix::zeros(lines.nrows(), self.count() * degrees);
            for cell in 0..self.side {
                for (test, [value, slope, _]) in self.reaching(cell) {
                    let weight = if tests == Tests::Slopes(axis) {
                        slope / self.knot_spacing()
                    } else {
                        value
                    };
                    for degree in 0..degrees {
                        let factor = weight * chebyshev(degree, self.position(cell));
                        next.column_mut(test * degrees + degree).axpy(
                            factor,
                            &lines.column(cell),
                            1.0,
                        );
                    }
                }
            }
            sums = next.data.into();
        }
        sums
    }
}

/// Multiplies an array's fastest axis by a matrix, and makes the result its slowest axis.
fn along_first_axis(array: Vec<f64>, factors: &DMatrix<f64>) -> Vec<f64> {
    (DMatrix::from_vec(factors.nrows(), array.len() / factors.nrows(), array).transpose() * factors)
        .data
        .into()
}

/// An index as one digit for each axis, the fastest first.
pub fn digits(index: usize, base: usize, dims: usize) -> Vec<usize> {
    (0..dims as u32).map(|axis| index / base.pow(axis) % base).collect()
}

/// The quadratic B-spline on `[0, 3]`, with its first and second derivatives.
fn spline(t: f64) -> [f64; 3] {
    let (distance, side) = ((t - 1.5).abs(), (t - 1.5).signum());
    if distance < 0.5 {
        [0.75 - distance * distance, -2.0 * side * distance, -2.0]
    } else {
        let rest = (1.5 - distance).max(0.0);
        [rest * rest / 2.0, -side * rest, f64::from(rest > 0.0)]
    }
}
