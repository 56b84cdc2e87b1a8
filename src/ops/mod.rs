//! Linear algebra and optimisation on the device. Each op records its kernels into a program.

mod adam;
mod batch;
mod cholesky;
mod chunk;
mod dissection;
mod matrix;
mod product;
mod ridge;
mod sum;

pub use adam::Adam;
pub use batch::{Batch, Job, OTHER, Slots, Stored, Vector, singly};
pub use cholesky::{Factors, Shift};
pub use chunk::Chunk;
pub use dissection::{Dissection, Patchwork};
pub use matrix::{Matrix, from_blocks, to_blocks};
pub use product::{Product, gram, project};
pub use ridge::{Design, Passes, Ridge};
pub use sum::{Total, sum};
