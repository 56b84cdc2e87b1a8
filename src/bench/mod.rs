//! The papers' experiments, and measurements of speed.

mod cascade;
mod kernels;
mod report;
mod tasks;

pub use cascade::cascade;
pub use kernels::kernels;
pub use report::Report;
pub use tasks::{TASKS, Task};
