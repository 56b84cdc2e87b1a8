//! Linear algebra and optimisation on the device. Each op records its kernels into a program.

mod adam;
mod batch;
mod cholesky;
mod chunk;
mod convolution;
mod dissection;
mod filter;
mod gradient;
mod matrix;
mod product;
mod resample;
mod ridge;
mod sheet;
mod sum;

pub use adam::Adam;
pub use batch::{Batch, Job, OTHER, Slots, Stored, Vector, singly};
pub use cholesky::{Cholesky, Factors, Shift};
pub use chunk::Chunk;
pub use convolution::Convolution;
pub use dissection::{Dissection, Patchwork};
pub use filter::Filter;
pub use gradient::Gradient;
pub use matrix::{Matrix, from_blocks, to_blocks};
pub use product::{Product, gram, project};
pub use resample::Resampling;
pub use ridge::{Design, Passes, Ridge};
pub use sheet::Sheet;
pub use sum::{Total, sum};
