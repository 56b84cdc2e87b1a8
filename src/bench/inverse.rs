//! What the paper's task C is about but does not score: second derivatives, and a coefficient.

use super::{Task, relative_error};
use crate::data::Samples;
use crate::{Equation, FitOptions, Gpu, Model, Quantity, Result};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

const ROWS: usize = 3000;
const NOISE: f64 = 0.05;
const STEPS: usize = 20_000;

/// The relative L2 error of a model's second derivative, on a task in one dimension.
pub fn curvature_error(gpu: &Gpu, task: &Task, model: &Model, points: &[f64]) -> Result<f64> {
    const STEP: f64 = 1e-4;
    let at = |x: f64| (task.field)(&[x]);
    let exact: Vec<f64> = points
        .iter()
        .map(|&x| (at(x + STEP) - 2.0 * at(x) + at(x - STEP)) / (STEP * STEP))
        .collect();
    Ok(relative_error(
        &model.evaluate_with(gpu, points, &[Quantity::SecondDerivative(0, 0)])?,
        &exact,
    ))
}

fn wavenumber(x: f64) -> f64 {
    15.0 * (1.0 + 0.3 * x + 0.1 * (3.0 * x).sin())
}

/// The relative L2 error of `k`, recovered from noisy samples of the solution of
/// `u_xx + k^2 u = 0` with `u(-1) = 1` and `u_x(-1) = 0`.
pub fn wavenumber_error(gpu: &Gpu, options: &FitOptions) -> Result<f64> {
    let step = 2.0 / STEPS as f64;
    let position = |node: usize| node as f64 * step - 1.0;
    // Stoermer's rule, which at this step is exact to a millionth.
    let mut solution = vec![1.0, 1.0 - (step * wavenumber(-1.0)).powi(2) / 2.0];
    for node in 1..STEPS {
        solution.push(
            (2.0 - (step * wavenumber(position(node))).powi(2)) * solution[node]
                - solution[node - 1],
        );
    }
    let mut random = ChaCha8Rng::seed_from_u64(!options.seed);
    let mut sample = |_| {
        let node = random.random_range(0..=STEPS);
        (position(node), solution[node] + NOISE * random.sample::<f64, _>(StandardNormal))
    };
    let (points, values): (Vec<f64>, Vec<f64>) = (0..ROWS).map(&mut sample).unzip();
    let field = crate::fit(gpu, &Samples::new(&points, 1, &values)?, options)?.model;
    let recovered = crate::invert(gpu, &field, &Equation::Helmholtz)?.model;
    let tests: Vec<f64> = (0..=STEPS).step_by(100).map(position).collect();
    Ok(relative_error(
        &recovered.evaluate(gpu, &tests)?,
        &tests.iter().copied().map(wavenumber).collect::<Vec<_>>(),
    ))
}
