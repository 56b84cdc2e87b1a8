//! `laplacian(u) + k^2 u = 0`, for `k^2`, in weak forms that need only the gradient of `u`.

use super::basis::Tests;
use super::survey::{Snapshot, Survey};
use super::system::{Solution, System};
use crate::{Gpu, Quantity, Result};
use nalgebra::DVector;

/// The test functions follow a wave that turns through less than this between their knots.
const RESOLVED: f64 = 1.6;
/// Each round weighs the equations by the `k` of the last.
const ROUNDS: usize = 2;

pub fn solve(gpu: &Gpu, survey: &Survey) -> Result<Solution> {
    let (basis, halves) = (&survey.basis, survey.halves());
    let slopes = survey.space.iter().map(|&it| Quantity::Derivative(it));
    let snapshots =
        survey.snapshots(gpu, &Vec::from_iter([Quantity::Value].into_iter().chain(slopes)))?;
    let mut solution = demodulated(survey, &snapshots)?;
    for _ in 0..ROUNDS {
        let squares = basis.on_grid(&solution.coefficients);
        let mean = squares.iter().sum::<f64>() / squares.len() as f64;
        let widest = halves.iter().copied().fold(0.0, f64::max);
        if mean.sqrt() * widest * basis.knot_spacing() > RESOLVED {
            break;
        }
        let mut system = System::new(basis);
        for Snapshot { columns, variances, .. } in &snapshots {
            let covariance =
                basis.covariance(&halves, |cell| [1.0, squares[cell], variances[cell]]);
            let right = against_slopes(survey, |axis| columns[1 + axis].clone());
            let rows = basis.tested_with_polynomials(&columns[0], Tests::Values);
            system.add_correlated(rows, right.as_slice(), covariance)?;
        }
        solution = system.solve(basis)?;
    }
    Ok(solution)
}

/// The equation times `u`, which varies slowly however short the waves are, and counts for nothing
/// where `u` vanishes.
fn demodulated(survey: &Survey, snapshots: &[Snapshot]) -> Result<Solution> {
    let (basis, mut system) = (&survey.basis, System::new(&survey.basis));
    let product =
        |a: &[f64], b: &[f64]| -> Vec<f64> { a.iter().zip(b).map(|(a, b)| a * b).collect() };
    for Snapshot { columns, variances, .. } in snapshots {
        let (u, slopes) = (&columns[0], &columns[1..]);
        let mut right = against_slopes(survey, |axis| product(u, &slopes[axis]));
        for slope in slopes {
            right += DVector::from(basis.tested(&product(slope, slope), Tests::Values));
        }
        let squares = product(u, u);
        // An error in u, at the waves' own length, is about k^2 times as large in its Laplacian.
        let gain =
            (right.sum() / basis.tested(&squares, Tests::Values).iter().sum::<f64>()).powi(2);
        let variances =
            DVector::from(basis.tested(&product(&squares, variances), Tests::Values)) * gain;
        system.add(
            basis.tested_with_polynomials(&squares, Tests::Values),
            right.as_slice(),
            variances.as_slice(),
        );
    }
    system.solve(basis)
}

/// A vector field, summed against each test's gradient.
fn against_slopes(survey: &Survey, component: impl Fn(usize) -> Vec<f64>) -> DVector<f64> {
    let along = |(axis, half)| {
        DVector::from(survey.basis.tested(&component(axis), Tests::Slopes(axis))) / half
    };
    survey.halves().into_iter().enumerate().map(along).sum()
}
