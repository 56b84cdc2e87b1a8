//! All integration tests, in one binary.

mod auto;
mod cases;
mod command;
mod convolution;
mod derivatives;
mod device;
mod expression;
mod formats;
mod network;
mod neural;
mod ops;
mod paper;
mod patches;
mod plot;
mod shaders;
mod simulate;
mod stored;
mod support;
mod waves;
