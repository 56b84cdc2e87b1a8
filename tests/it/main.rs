//! All integration tests, in one binary.

mod formats;
mod plot;
