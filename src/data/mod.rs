//! Plain types that the other modules exchange.

mod archive;
mod grid;
mod jet;
mod request;
mod samples;

pub use archive::{Archive, Element, Tensor, Values};
pub use grid::{Axis, Grid, MAX_GRID_NODES};
#[doc(hidden)]
pub use jet::Jet;
#[doc(hidden)]
pub use request::{Request, Response};
pub use samples::{Coordinate, MAX_DIMS, MAX_OUTPUTS, MAX_ROWS, Samples};
