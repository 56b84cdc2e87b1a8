//! Choosing a scene's cells and steps, and estimating the error that is left.

mod convergence;
mod ladder;
mod measure;
mod plan;
mod runner;
mod spectrum;

pub use ladder::{Outcome, climb};
pub use plan::guess;
pub use runner::{Attempt, MAX_FRAME_BYTES};

/// Cells that are finer by a factor.
fn scaled(cells: [usize; 2], ratio: f64) -> [usize; 2] {
    cells.map(|along| (along as f64 * ratio).round().max(1.0) as usize)
}

/// By what factor some cells are finer than others.
fn ratio(coarse: [usize; 2], fine: [usize; 2]) -> f64 {
    (fine[0] as f64 * fine[1] as f64 / (coarse[0] as f64 * coarse[1] as f64)).sqrt()
}
