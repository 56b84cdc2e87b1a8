//! Least squares for a polynomial, at the degree that the samples' noise allows.

use super::basis::Basis;
use crate::error::{Result, refuse};
use nalgebra::{DMatrix, DVector};

/// The chi-squared that each term must gain. It is high because the fitted field's own errors are
/// smooth, and look like signal.
const PRICE: f64 = 4.0;
/// About how many independent errors a fitted field has.
const USUAL_ERRORS: f64 = 20.0;
/// Keeps polynomials that the equations do not see at zero.
const RIDGE: f64 = 1e-9;

/// Normal equations in units of the noise, with the right side as their last column.
pub struct System {
    gram: DMatrix<f64>,
}

pub struct Solution {
    pub coefficients: Vec<f64>,
    pub degree: usize,
    /// The share of the right side that is left.
    pub misfit: f64,
    /// The relative L2 error that the noise gives the polynomial.
    pub uncertainty: f64,
}

impl System {
    pub fn new(basis: &Basis) -> Self {
        Self { gram: DMatrix::zeros(basis.powers.len() + 1, basis.powers.len() + 1) }
    }

    /// Adds the independent equations `rows k = right`, each with its variance.
    pub fn add(&mut self, rows: DMatrix<f64>, right: &[f64], variances: &[f64]) {
        let mut rows = beside(rows, right);
        rows.row_iter_mut()
            .zip(variances)
            .for_each(|(mut row, variance)| row /= variance.max(1e-300).sqrt());
        self.gram += rows.transpose() * &rows;
    }

    /// Adds equations whose errors have this covariance.
    pub fn add_correlated(
        &mut self,
        rows: DMatrix<f64>,
        right: &[f64],
        mut covariance: DMatrix<f64>,
    ) -> Result<()> {
        covariance.set_diagonal(&(covariance.diagonal() * (1.0 + 1e-10)));
        let whitened = covariance
            .cholesky()
            .and_then(|it| it.unpack().solve_lower_triangular(&beside(rows, right)));
        let Some(rows) = whitened else { refuse!("{FLAT}") };
        self.gram += rows.transpose() * &rows;
        Ok(())
    }

    /// How strongly the equations so far hold a typical polynomial of the lowest few.
    pub fn stiffness(&self, basis: &Basis) -> f64 {
        self.gram.diagonal().rows(0, basis.terms(2)).mean()
    }

    pub fn solve(&self, basis: &Basis) -> Result<Solution> {
        let (last, ridge) = (self.gram.ncols() - 1, RIDGE * self.stiffness(basis));
        let total = self.gram[(last, last)];
        let of_degree = |degree: usize| {
            let count = basis.terms(degree);
            let right = self.gram.view((0, last), (count, 1));
            let ridged =
                self.gram.view((0, 0), (count, count)) + DMatrix::identity(count, count) * ridge;
            let factor = ridged.cholesky().filter(|_| total > 0.0)?;
            let coefficients = factor.solve(&right);
            let size = |squares: DVector<f64>| {
                let mean_square = |powers: &Vec<usize>| {
                    0.5f64.powi(powers.iter().filter(|&&it| it > 0).count() as i32)
                };
                squares
                    .iter()
                    .zip(&basis.powers)
                    .map(|(it, powers)| it * mean_square(powers))
                    .sum::<f64>()
                    .sqrt()
            };
            let uncertainty =
                size(factor.inverse().diagonal()) / size(coefficients.column(0).map(|it| it * it));
            let left = (total - coefficients.dot(&right)).max(0.0);
            let solution = Solution {
                coefficients: coefficients.data.into(),
                degree,
                misfit: (left / total).sqrt(),
                uncertainty,
            };
            Some((left, solution))
        };
        let mut solutions: Vec<_> = (0..=basis.most_degree).map_while(of_degree).collect();
        // What no degree explains shows that the field's errors are larger than its noise suggests.
        let price = solutions.last().map_or(0.0, |(left, _)| left / USUAL_ERRORS).max(PRICE);
        let cost =
            |(left, solution): &(f64, Solution)| left + price * solution.coefficients.len() as f64;
        let best = (0..solutions.len())
            .min_by(|&a, &b| cost(&solutions[a]).total_cmp(&cost(&solutions[b])));
        let Some(best) = best else { refuse!("{FLAT}") };
        // The terms just beyond those taken are not known to be zero.
        let uncertainty = solutions[(best + 1).min(solutions.len() - 1)].1.uncertainty;
        Ok(Solution { uncertainty, ..solutions.swap_remove(best).1 })
    }
}

const FLAT: &str = "the field is flat, so it leaves k undetermined; fit more or cleaner samples";

fn beside(rows: DMatrix<f64>, right: &[f64]) -> DMatrix<f64> {
    let last = rows.ncols();
    let mut joined = rows.insert_column(last, 0.0);
    joined.set_column(last, &DVector::from_column_slice(right));
    joined
}
