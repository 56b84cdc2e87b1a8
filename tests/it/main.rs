//! All integration tests, in one binary.

mod command;
mod device;
mod expression;
mod formats;
mod network;
mod ops;
mod paper;
mod plot;
mod shaders;
mod support;
