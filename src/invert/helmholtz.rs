//! `laplacian(u) + k^2 u = 0`, for `k^2`.

use super::basis::Tests;
use super::survey::{Snapshot, Survey};
use super::system::{Solution, System};
use crate::{Gpu, Quantity, Result};

/// The test functions follow a wave that turns through less than this between their knots.
const RESOLVED: f64 = 1.6;
/// Each round weighs the equations by the `k` of the last.
const ROUNDS: usize = 2;

pub fn solve(gpu: &Gpu, survey: &Survey) -> Result<Solution> {
    let basis = &survey.basis;
    let snapshots = survey.snapshots(gpu, &[Quantity::Value, Quantity::Laplacian])?;
    let mut solution = demodulated(survey, &snapshots)?;
    for _ in 0..ROUNDS {
        let squares = basis.on_grid(&solution.coefficients);
        let (highest, widest) = (
            squares.iter().copied().fold(0.0, f64::max),
            survey.halves().into_iter().fold(0.0, f64::max),
        );
        if highest.sqrt() * widest * basis.knot_spacing() > RESOLVED {
            break;
        }
        let mut system = System::new(basis);
        for Snapshot { columns, variances, .. } in &snapshots {
            let covariance =
                basis.covariance(&survey.halves(), |cell| [1.0, squares[cell], variances[cell]]);
            let right: Vec<f64> =
                basis.tested(&columns[1], Tests::Inner).iter().map(|it| -it).collect();
            system.add_correlated(
                basis.tested_with_polynomials(&columns[0], Tests::Inner),
                &right,
                covariance,
            )?;
        }
        solution = system.solve(basis)?;
    }
    Ok(solution)
}

/// The equation times `u`, which varies slowly however short the waves are, and counts for nothing
/// where `u` vanishes.
fn demodulated(survey: &Survey, snapshots: &[Snapshot]) -> Result<Solution> {
    let (basis, mut system) = (&survey.basis, System::new(&survey.basis));
    for Snapshot { columns, variances, .. } in snapshots {
        let times_u = |factors: &[f64]| -> Vec<f64> {
            columns[0]
                .iter()
                .zip(factors)
                .zip(variances)
                .map(|((u, factor), variance)| u * factor / variance)
                .collect()
        };
        let (squares, right) =
            (times_u(&columns[0]), basis.tested(&times_u(&columns[1]), Tests::All));
        let sizes = basis.tested(&squares, Tests::All);
        // An error in u, at the waves' own length, is about k^2 times as large in its Laplacian.
        let gain = (right.iter().sum::<f64>() / sizes.iter().sum::<f64>()).powi(2);
        let variances: Vec<f64> = sizes.iter().map(|size| size * gain).collect();
        system.add(-basis.tested_with_polynomials(&squares, Tests::All), &right, &variances);
    }
    system.solve(basis)
}
