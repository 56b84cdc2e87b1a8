//! What can go wrong, in words that name the remedy.

/// The result of any operation of this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure. Each message names the cause and, where there is one, the remedy.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, an option or the samples cannot be used as they are.
    #[error("{0}")]
    Input(String),
    /// An output could not be written. An earlier file of that name is untouched.
    #[error("{0}")]
    Output(String),
    /// The machine has no GPU and no software adapter.
    #[error(
        "found no Vulkan, Metal or DX12 adapter. Install your GPU's driver or, on Linux without a \
         GPU, Mesa's lavapipe (Debian, Ubuntu and Fedora: mesa-vulkan-drivers; Arch: vulkan-swrast)"
    )]
    NoAdapter,
    /// The driver reset or removed the device.
    #[error(
        "the GPU was lost ({0}). Run again; if it recurs, update the driver or choose another \
         adapter with --adapter"
    )]
    DeviceLost(String),
    /// The device has too little free memory.
    #[error(
        "the GPU ran out of memory. Close other programs that use it, use fewer rows, or choose \
         another adapter with --adapter"
    )]
    OutOfMemory,
    /// A fault of this crate or of the driver.
    #[error("{0}. Please report this, with the output of `vekua devices`")]
    Internal(String),
}

/// Returns early with an [`Error::Input`] built like `format!`.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Input(format!($($message)*)))
    };
}
pub(crate) use refuse;
