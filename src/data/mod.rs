//! Plain types that the other modules exchange.

mod archive;
mod grid;
mod samples;

pub use archive::{Archive, Element, Tensor, Values};
pub use grid::{Axis, Grid, MAX_GRID_NODES};
pub use samples::{Coordinate, MAX_DIMS, MAX_OUTPUTS, MAX_ROWS, Samples};
