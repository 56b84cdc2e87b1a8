//! The Adam optimiser.

use crate::gpu::{Buffer, Gpu, Kernel, Program, wgsl};

/// A descent in progress.
pub struct Adam {
    /// Where backward passes add the loss's derivatives. A step clears it.
    pub gradient: Buffer,
    /// All that it remembers of earlier steps.
    pub moments: Buffer,
    /// The learning rate, which may be rewritten between steps.
    pub rate: Buffer,
    kernel: Kernel,
}

impl Adam {
    /// Starts a descent on these parameters.
    pub fn new(gpu: &Gpu, parameters: &Buffer, rate: f32) -> Self {
        let (gradient, count) = (gpu.zeros(parameters.length()), parameters.length().div_ceil(4));
        let (moments, rate) = (gpu.zeros(12 * count), gpu.upload(&[rate]));
        let kernel = wgsl!("ops/adam")
            .bind("parameters", parameters)
            .bind("gradient", &gradient)
            .bind("moments", &moments)
            .bind("rate", &rate)
            .set("count", count);
        Self { gradient, moments, rate, kernel }
    }

    /// Records one step.
    pub fn step(&self, program: &mut Program) {
        program.threads(self.kernel.clone(), [self.gradient.length().div_ceil(4), 1, 1]);
    }
}
