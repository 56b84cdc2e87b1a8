//! Weighted least squares for a polynomial, at the lowest degree that does nearly as well as any.

use super::basis::Basis;
use crate::error::{Result, refuse};
use nalgebra::{DMatrix, DVector};

/// A higher degree must divide the misfit by this. The field's own errors are smooth too, so every
/// degree explains a little more.
const WORTHWHILE: f64 = 1.5;
/// Keeps polynomials that the equations do not see at zero.
const RIDGE: f64 = 1e-9;

/// Normal equations, with the right side as their last column.
pub struct System {
    gram: DMatrix<f64>,
}

pub struct Solution {
    pub coefficients: Vec<f64>,
    pub degree: usize,
    pub misfit: f64,
}

impl System {
    pub fn new(basis: &Basis) -> Self {
        Self { gram: DMatrix::zeros(basis.powers.len() + 1, basis.powers.len() + 1) }
    }

    /// Adds the equations `rows k = right`, each with its variance.
    pub fn add(&mut self, rows: DMatrix<f64>, right: &[f64], variances: &[f64]) {
        let last = rows.ncols();
        let mut rows = rows.insert_column(last, 0.0);
        rows.set_column(last, &DVector::from_column_slice(right));
        rows.row_iter_mut()
            .zip(variances)
            .for_each(|(mut row, variance)| row /= variance.max(1e-300).sqrt());
        self.gram += rows.transpose() * &rows;
    }

    /// How strongly the equations so far hold a typical polynomial of the lowest few.
    pub fn stiffness(&self, basis: &Basis) -> f64 {
        let count = basis.powers.iter().filter(|it| it.iter().sum::<usize>() <= 2).count();
        self.gram.diagonal().rows(0, count).mean()
    }

    pub fn solve(&self, basis: &Basis) -> Result<Solution> {
        let (last, ridge) = (self.gram.ncols() - 1, RIDGE * self.stiffness(basis));
        let of_degree = |degree: usize| {
            let count = basis.powers.iter().filter(|it| it.iter().sum::<usize>() <= degree).count();
            let right = self.gram.view((0, last), (count, 1));
            let ridged =
                self.gram.view((0, 0), (count, count)) + DMatrix::identity(count, count) * ridge;
            let coefficients = ridged.cholesky()?.solve(&right);
            let misfit =
                (1.0 - coefficients.dot(&right) / self.gram[(last, last)]).max(1e-12).sqrt();
            (self.gram[(last, last)] > 0.0).then(|| Solution {
                coefficients: coefficients.data.into(),
                degree,
                misfit,
            })
        };
        let highest = basis.powers.last().map_or(0, |it| it.iter().sum());
        let mut solutions: Vec<Solution> = (0..=highest).map_while(of_degree).collect();
        // A symmetric coefficient gains nothing from odd degrees, so each looks three ahead.
        let ahead = |index: usize| solutions[(index + 3).min(solutions.len() - 1)].misfit;
        match (0..solutions.len())
            .find(|&index| solutions[index].misfit < WORTHWHILE * ahead(index))
        {
            Some(index) => Ok(solutions.swap_remove(index)),
            None => refuse!(
                "the field is flat, so it leaves k undetermined; fit more or cleaner samples"
            ),
        }
    }
}
