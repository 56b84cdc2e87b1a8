//! Waves, heat and flow around obstacles, by Galerkin's method in the multiwavelet basis.
//!
//! A `scene` is cut into a `mesh`, whose elements' `forms` make the operators of a `space`. `linear`
//! or `flow` steps it through one `run`, and `control` repeats that until the runs agree.
//! `neural` steps the same scenes with a network instead, and `train` makes such networks.

pub mod basis;
mod control;
mod course;
mod data;
pub(crate) mod flow;
pub(crate) mod forms;
mod frames;
mod geometry;
mod linear;
pub(crate) mod mesh;
pub mod neural;
mod output;
mod run;
mod sampler;
mod scene;
mod simulation;
pub(crate) mod space;
pub mod train;

pub use control::Attempt;
pub use course::Stage;
pub use frames::{Frames, Probe};
pub use output::Recorder;
pub use scene::{Pde, Physics, Scene};
pub use simulation::{SimulateOptions, Simulation, Solver, Summary, simulate, simulate_with};
