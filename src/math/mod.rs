//! Mathematics on the host, in double precision.

mod expression;
pub mod legendre;

pub use expression::{Expression, MAX_EXPRESSION_LENGTH, MAX_NESTING};

/// The least and the greatest of some numbers, leaving out NaN.
pub fn span(numbers: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let widened = |[low, high]: [f64; 2], number: f64| [low.min(number), high.max(number)];
    numbers.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], widened)
}

/// The middle number, or the mean of the middle two. It is zero of none.
pub fn median(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let mut all = Vec::from_iter(numbers);
    let Some(last) = all.len().checked_sub(1) else { return 0.0 };
    let mut ranked = |rank| *all.select_nth_unstable_by(rank, f64::total_cmp).1;
    ranked(last / 2).midpoint(ranked(last.div_ceil(2)))
}

/// Chebyshev's polynomial of the first kind.
pub fn chebyshev(degree: usize, x: f64) -> f64 {
    (0..degree).fold((x, 1.0), |(lower, upper), _| (upper, 2.0 * x * upper - lower)).1
}
