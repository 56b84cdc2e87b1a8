//! Mathematics on the host, in double precision.

mod expression;
pub mod legendre;

pub use expression::{Expression, MAX_EXPRESSION_LENGTH, MAX_NESTING};

/// The least and the greatest of some numbers, leaving out NaN.
pub fn span(numbers: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let widened = |[low, high]: [f64; 2], number: f64| [low.min(number), high.max(number)];
    numbers.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], widened)
}

/// Chebyshev's polynomial of the first kind.
pub fn chebyshev(degree: usize, x: f64) -> f64 {
    (0..degree).fold((x, 1.0), |(lower, upper), _| (upper, 2.0 * x * upper - lower)).1
}
