//! Continuous physical fields from scattered samples, on any GPU.

pub mod data;
mod error;

pub use error::{Error, Result};
