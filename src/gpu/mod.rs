//! The device, its buffers, kernels composed from WGSL files, and programs that replay them.
//!
//! This is the only module that names wgpu. Every kernel has a form within WebGPU's default limits.

mod adapter;
mod affinity;
mod buffer;
mod compose;
mod device;
mod kernel;
mod list;
mod pipeline;
mod program;
mod readback;
mod table;
mod tensor;
mod transfer;
mod tuning;

pub use adapter::{Adapter, AdapterKind, adapters};
pub use buffer::{Buffer, MAX_BUFFER_BYTES};
pub use device::Gpu;
pub(crate) use kernel::wgsl;
pub use kernel::{Kernel, Scalar};
pub use program::Program;
pub use readback::Readback;
pub use table::Table;
pub use tensor::Tensor;
pub use tuning::{Sharing, Tuning};
