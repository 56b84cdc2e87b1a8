//! The paper's network, PiLMWs-CNN: convolutions that step a field's coefficients.
//!
//! A `scheme` splits a step into stages, each the least of an energy in which solids are a penalty.
//! A fixed transposed convolution turns the coefficients, the boundary values and the sources into
//! that energy's slope, and the `unet`, gated by the occupancy, turns the slope into a change.
//! `rollout` runs a scene with it.

pub(super) mod bodies;
pub(super) mod domain;
pub(crate) mod layers;
pub(crate) mod level;
pub(super) mod march;
mod pace;
pub(super) mod range;
mod reactions;
mod rollout;
pub(super) mod scheme;
mod sides;
pub(crate) mod spline;
mod start;
mod stepping;
mod survey;
pub(super) mod unet;
mod walls;
pub(super) mod weights;

pub use rollout::{Rollout, roll_out};
pub use spline::Basis;
pub use weights::{NetworkCard, Weights};
