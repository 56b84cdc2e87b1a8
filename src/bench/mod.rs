//! The papers' experiments, and measurements of speed.

mod cascade;
mod inverse;
mod kernels;
pub mod multiwavelet;
mod report;
mod scale;
mod tasks;

pub use cascade::cascade;
pub use inverse::{curvature_error, wavenumber_error};
pub use kernels::{Peak, kernels};
pub use report::Report;
pub use scale::scale;
pub use tasks::{TASKS, Task};

/// The mean squared difference of two lists.
pub fn mean_square(found: &[f64], exact: &[f64]) -> f64 {
    assert_eq!(found.len(), exact.len());
    found.iter().zip(exact).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / exact.len() as f64
}

/// The L2 distance from `exact`, as a fraction of its norm.
pub fn relative_error(found: &[f64], exact: &[f64]) -> f64 {
    (mean_square(found, exact) / mean_square(&vec![0.0; exact.len()], exact)).sqrt()
}
