//! The recipe of "The Adaptive Vekua Cascade": three warped blocks, each fitted to what the
//! earlier ones left, by Adam through a ridge solve.

mod block;
mod step;

pub use block::{Block, FREQUENCIES, HIDDEN};
pub use step::Step;

use crate::data::Archive;
use crate::gpu::Gpu;
use crate::ops::Chunk;
use crate::{Progress, Result};
use rand::Rng;

/// The ridge of the paper's solve.
pub const DEFAULT_RIDGE: f64 = 1e-5;
/// The Adam steps for each block.
pub const DEFAULT_STEPS: usize = 300;
/// Each block's typical frequency, and the spread of its warp's first weights.
const SCHEDULE: [(f32, f32); 3] = [(5.0, 1e-5), (15.0, 0.1), (30.0, 0.1)];

/// No block is added once the mean squared residual is below this.
const SMALL_RESIDUAL: f64 = 1e-5;

/// A sum of blocks: equation 4.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    blocks: Vec<Block>,
    dims: usize,
}

impl Recipe {
    /// Fits the chunks' values, and leaves the residual in their place.
    pub fn fit(
        gpu: &Gpu,
        chunks: &[Chunk],
        dims: usize,
        (ridge, steps): (f32, usize),
        random: &mut impl Rng,
        progress: Progress,
    ) -> Result<Self> {
        let mut blocks = Vec::new();
        for (index, (frequency, spread)) in SCHEDULE.into_iter().enumerate() {
            let step =
                Step::new(gpu, &Block::random(dims, frequency, spread, random), chunks, ridge);
            step.descend(steps, progress.part(index, SCHEDULE.len()))?;
            blocks.push(step.settle()?);

            let residual = Chunk::gather(gpu, chunks)?;
            let squares: f64 = residual.iter().map(|&error| f64::from(error).powi(2)).sum();
            if squares < SMALL_RESIDUAL * residual.len() as f64 {
                break;
            }
        }
        Ok(Self { blocks, dims })
    }

    /// Solves the linear weights anew for other samples, keeping the warps and frequencies.
    pub fn resolve(&mut self, gpu: &Gpu, chunks: &[Chunk], ridge: f32) -> Result<()> {
        for block in &mut self.blocks {
            *block = Step::new(gpu, block, chunks, ridge).settle()?;
        }
        Ok(())
    }

    /// Adds the field to the chunks' values, which are jets if their points are.
    pub fn add_to(&self, gpu: &Gpu, chunks: &[Chunk], jets: bool) -> Result<()> {
        self.blocks.iter().try_for_each(|block| block.adding(gpu, chunks, 1.0, jets).run())
    }

    /// The number of blocks.
    pub fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// The real numbers that training sets.
    pub fn parameters(&self) -> usize {
        self.blocks.len() * (HIDDEN * (self.dims + 3) + FREQUENCIES * 6)
    }

    pub(crate) fn store(&self, archive: &mut Archive, prefix: &str) {
        let shapes = self.blocks.iter().flat_map(|block| block.shape.clone());
        archive.put(&format!("{prefix}.shapes"), Block::SHAPE, shapes.collect());
        let weights = self.blocks.iter().flat_map(|block| block.weights.clone());
        archive.put(&format!("{prefix}.weights"), Block::WEIGHTS, weights.collect());
    }

    pub(crate) fn restore(archive: &mut Archive, prefix: &str, dims: usize) -> Result<Self> {
        let shapes = archive.take::<f32>(&format!("{prefix}.shapes"), None, Block::SHAPE)?;
        let count = Some(shapes.len() / Block::SHAPE);
        let weights = archive.take::<f32>(&format!("{prefix}.weights"), count, Block::WEIGHTS)?;
        let blocks = shapes.chunks(Block::SHAPE).zip(weights.chunks(Block::WEIGHTS));
        let blocks =
            blocks.map(|(shape, weights)| Block { shape: shape.into(), weights: weights.into() });
        Ok(Self { blocks: blocks.collect(), dims })
    }
}
