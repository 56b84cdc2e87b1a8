//! Continuous physical fields from scattered samples, on any GPU.

pub mod data;
mod error;
pub mod formats;

pub use error::{Error, Result};
