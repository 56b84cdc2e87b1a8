//! Continuous physical fields from scattered samples, on any GPU.

pub mod data;
mod error;
pub mod formats;
pub mod plot;

pub use error::{Error, Result};
