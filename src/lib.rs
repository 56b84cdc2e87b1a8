//! Continuous physical fields from samples or from equations, on any GPU.
//!
//! ```
//! use vekua::{FitOptions, Gpu, Model, Samples};
//!
//! # fn main() -> vekua::Result<()> {
//! let points: Vec<f64> = (0..200).map(|i| f64::from(i) / 20.0).collect();
//! let values: Vec<f64> = points.iter().map(|x| x.sin()).collect();
//!
//! let gpu = Gpu::new()?; // open it once, and use it for many fits
//! let samples = Samples::new(&points, 1, &values)?;
//! let model = vekua::fit(&gpu, &samples, &FitOptions::default())?.model;
//! assert!((model.evaluate(&gpu, &[1.234])?[0] - 1.234_f64.sin()).abs() < 1e-3);
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("sine.model");
//! model.save(&path)?;
//! assert_eq!(Model::load(&path)?, model);
//! # Ok(())
//! # }
//! ```
//!
//! A [`Scene`] is simulated likewise:
//!
//! ```
//! # fn main() -> vekua::Result<()> {
//! let scene = vekua::Scene::parse(
//!     r#"equation = "heat"
//!        size = [1, 1]
//!        end_time = 0.05
//!        material.diffusivity = 1
//!        initial.u = "sin(pi*x) * sin(pi*y)""#,
//! )?;
//! let gpu = vekua::Gpu::new()?;
//! let run = vekua::simulate(&gpu, &scene)?;
//! let centre = run.frames().at(&gpu, &[[0.5, 0.5]])?.read(run.summary.frames, "u")?;
//! assert!((centre[0] - 0.3727).abs() < 1e-3);
//! # Ok(())
//! # }
//! ```

pub mod data;
mod error;
mod figure;
pub mod formats;
mod invert;
mod model;
mod progress;

// Open to the command and the tests. They are not part of the library's promise.
#[doc(hidden)]
pub mod bench;
#[doc(hidden)]
pub mod cascade;
#[doc(hidden)]
pub mod gpu;
#[doc(hidden)]
pub mod math;
#[doc(hidden)]
pub mod network;
#[doc(hidden)]
pub mod ops;
#[doc(hidden)]
pub mod paper;
#[doc(hidden)]
pub mod plot;
#[doc(hidden)]
pub mod stepper;

pub use data::Samples;
pub use error::{Error, Result};
pub use figure::{RenderOptions, render};
#[doc(inline)]
pub use gpu::{Adapter, AdapterKind, Gpu, adapters};
pub use invert::{Equation, Inversion, invert};
pub use model::{
    Blanked, ColumnReport, Coverage, Fit, FitOptions, Method, Model, Outliers, Quantity,
    WaveReport, fit, fit_with_progress,
};
pub use progress::Progress;
#[doc(inline)]
pub use stepper::neural::{Basis, NetworkCard, Weights};
#[doc(inline)]
pub use stepper::train::{Loss, Losses, TrainOptions, Training, TrainingFiles, train};
#[doc(inline)]
pub use stepper::{
    Attempt, Frames, Pde, Physics, Probe, Recorder, Scene, SimulateOptions, Simulation, Solver,
    Stage, Summary, simulate, simulate_with,
};
