//! One block: a warp, frequencies and the weights of their features.

use crate::gpu::{Buffer, Gpu, Kernel, Program, wgsl};
use crate::ops::Chunk;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use std::f32::consts::TAU;

/// The warp's hidden units.
pub const HIDDEN: usize = 32;
/// The frequencies, each with four features.
pub const FREQUENCIES: usize = 24;

/// A block on the host.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// The warp and the frequencies, laid out as `shaders/paper/block.wgsl` describes.
    pub shape: Vec<f32>,
    /// The weights of `sin`, `cos`, `|z| sin` and `|z| cos` for each frequency.
    pub weights: Vec<f32>,
}

impl Block {
    /// The length of `shape`.
    pub const SHAPE: usize = 4 * (2 * HIDDEN + FREQUENCIES);
    /// The length of `weights`.
    pub const WEIGHTS: usize = 4 * FREQUENCIES;

    /// Frequencies from half to one and a half times `frequency`, and normal warp weights.
    pub fn random(dims: usize, frequency: f32, spread: f32, random: &mut impl Rng) -> Self {
        let mut shape = vec![0.0; Self::SHAPE];
        let (units, frequencies) = shape.split_at_mut(8 * HIDDEN);
        for unit in units.chunks_mut(8) {
            for weight in (0..dims).chain([5, 6]) {
                unit[weight] = spread * random.sample::<f32, _>(StandardNormal);
            }
        }
        for omega in frequencies.chunks_mut(4) {
            let radius = frequency * random.random_range(0.5..1.5);
            let (sin, cos) = random.random_range(0.0..TAU).sin_cos();
            omega[..2].copy_from_slice(&[radius * cos, radius * sin]);
        }
        Self { shape, weights: vec![0.0; Self::WEIGHTS] }
    }

    /// The program that adds a multiple of the block's prediction to the chunks' values, which are
    /// jets if their points are.
    pub fn adding<'a>(
        &self,
        gpu: &'a Gpu,
        chunks: &[Chunk],
        multiple: f32,
        jets: bool,
    ) -> Program<'a> {
        let kernel = wgsl!("paper/evaluate")
            .with(definition(gpu, &gpu.upload(&self.shape)))
            .constant("JETS", jets)
            .bind("weights", &gpu.upload(&self.weights))
            .set("multiple", multiple);
        Chunk::for_each_quad(gpu, chunks, &kernel)
    }
}

/// The warp and the basis of the block whose shape is in this buffer.
pub(super) fn definition(gpu: &Gpu, shape: &Buffer) -> Kernel {
    wgsl!("paper/block")
        .with(wgsl!("lib/numbers"))
        .with(gpu.tuning().sharing.part())
        .constant("JETS", false)
        .constant("HIDDEN", HIDDEN)
        .constant("FREQUENCIES", FREQUENCIES)
        .bind("block", shape)
}
