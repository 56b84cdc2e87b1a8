//! The paper's network, PiLMWs-CNN: convolutions that step a field's coefficients.
//!
//! A `scheme` splits a step into stages, each the least of an energy in which solids are a penalty.
//! A fixed transposed convolution turns the coefficients, the boundary values and the sources into
//! that energy's slope, and the `unet`, gated by the occupancy, turns the slope into a change.
//! `train` learns its weights from the energy alone, and `rollout` runs a scene with them.

mod bodies;
mod domain;
mod drawn;
pub(crate) mod layers;
pub(crate) mod level;
mod march;
mod pace;
mod range;
mod reactions;
mod rollout;
mod scheme;
mod sides;
pub(crate) mod spline;
mod start;
mod stepping;
mod survey;
pub mod train;
pub mod trial;
mod unet;
mod walls;
mod weights;

pub use rollout::{Rollout, roll_out};
pub use spline::Basis;
pub use weights::{NetworkCard, Weights};
