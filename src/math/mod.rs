//! Mathematics on the host, in double precision.

mod expression;

pub use expression::{Expression, MAX_EXPRESSION_LENGTH, MAX_NESTING};
