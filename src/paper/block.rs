//! One block: a warp, frequencies and the weights of their features.

use crate::Result;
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

    /// Adds a multiple of the block's prediction to the chunks' values.
    pub fn add_to(&self, gpu: &Gpu, chunks: &[Chunk], multiple: f32) -> Result<()> {
        let mut program = Program::new(gpu);
        self.record_add_to(&mut program, chunks, multiple)?;
        program.run()
    }

    /// Records [`Self::add_to`].
    pub fn record_add_to(
        &self,
        program: &mut Program,
        chunks: &[Chunk],
        multiple: f32,
    ) -> Result<()> {
        let kernel = wgsl!("paper/evaluate")
            .with(definition(&program.gpu().upload(&self.shape)))
            .bind("weights", &program.gpu().upload(&self.weights))
            .set("multiple", multiple);
        for chunk in chunks {
            let kernel = kernel
                .clone()
                .bind("points", &chunk.points.buffer)
                .bind("values", &chunk.values)
                .set("quads", chunk.quads());
            program.threads(kernel, [chunk.quads(), 1, 1])?;
        }
        Ok(())
    }
}

/// The warp and the basis of the block whose shape is in this buffer.
pub(super) fn definition(shape: &Buffer) -> Kernel {
    wgsl!("paper/block")
        .constant("HIDDEN", HIDDEN)
        .constant("FREQUENCIES", FREQUENCIES)
        .bind("block", shape)
}
