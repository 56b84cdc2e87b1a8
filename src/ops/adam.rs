//! The Adam optimiser.

use super::Gradient;
use crate::gpu::{Buffer, Gpu, Kernel, Program, wgsl};

/// A descent in progress.
pub struct Adam {
    /// Where backward passes add the loss's derivatives. A step clears it.
    pub gradient: Gradient,
    /// All that it remembers of earlier steps.
    pub moments: Buffer,
    /// The learning rate, which may be rewritten between steps.
    pub rate: Buffer,
    kernel: Kernel,
}

impl Adam {
    /// Starts a descent on these parameters.
    pub fn new(gpu: &Gpu, parameters: &Buffer, rate: f32) -> Self {
        Self::in_shares(gpu, parameters, rate, 1)
    }

    /// The same with a gradient of this many shares.
    pub fn in_shares(gpu: &Gpu, parameters: &Buffer, rate: f32, shares: usize) -> Self {
        let (gradient, count) =
            (Gradient::new(gpu, parameters.length(), shares), parameters.length().div_ceil(4));
        let (moments, rate) = (gpu.zeros(12 * count), gpu.upload(&[rate]));
        let kernel = wgsl!("ops/adam")
            .bind("parameters", parameters)
            .bind("gradient", &gradient.buffer)
            .constant("SHARES", shares)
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
