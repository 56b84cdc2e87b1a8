//! Waves, heat and flow around obstacles, by Galerkin's method in the multiwavelet basis.
//!
//! A `scene` is cut into a `mesh`, whose elements' `forms` make the operators of a `space`. `linear`
//! or `flow` steps it through one `run`, and the `ladder` repeats that until the runs agree.

pub mod basis;
mod data;
mod estimate;
mod flow;
mod forms;
mod frames;
mod geometry;
mod ladder;
mod linear;
mod mesh;
mod output;
mod plan;
mod run;
mod sampler;
mod scene;
mod simulation;
mod space;
mod spectrum;

pub use frames::{Frames, Probe};
pub use ladder::Attempt;
pub use output::Recorder;
pub use run::Stage;
pub use scene::{Physics, Scene};
pub use simulation::{SimulateOptions, Simulation, Summary, simulate, simulate_with};
