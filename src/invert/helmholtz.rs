//! `laplacian(u) + k^2 u = 0`, for `k^2`.

use super::basis::Tests;
use super::survey::Survey;
use super::system::System;
use crate::{Gpu, Quantity, Result};

/// The equation is multiplied by `u`, so it counts for nothing where `u` vanishes.
pub fn system(gpu: &Gpu, survey: &Survey) -> Result<System> {
    let (basis, mut system) = (&survey.basis, System::new(&survey.basis));
    for time in survey.times() {
        let snapshot = survey.snapshot(gpu, time, &[Quantity::Value, Quantity::Laplacian])?;
        let times_u = |factors: &[f64]| -> Vec<f64> {
            let cells = snapshot.columns[0].iter().zip(factors).zip(&snapshot.variances);
            cells.map(|((u, factor), variance)| u * factor / variance).collect()
        };
        let squares = times_u(&snapshot.columns[0]);
        let right: Vec<f64> =
            basis.tested(&times_u(&snapshot.columns[1]), Tests::All).iter().map(|it| -it).collect();
        system.add(
            basis.tested_with_polynomials(&squares, Tests::All),
            &right,
            &basis.tested(&squares, Tests::All),
        );
    }
    Ok(system)
}
