//! The papers' experiments, and measurements of speed.

mod cascade;
mod inverse;
mod kernels;
mod report;
mod scale;
mod tasks;

pub use cascade::cascade;
pub use inverse::{curvature_error, wavenumber_error};
pub use kernels::kernels;
pub use report::Report;
pub use scale::scale;
pub use tasks::{TASKS, Task};

/// The mean squared difference of two lists.
pub fn mean_square(found: &[f64], exact: &[f64]) -> f64 {
    assert_eq!(found.len(), exact.len());
    found.iter().zip(exact).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / exact.len() as f64
}
