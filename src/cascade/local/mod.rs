//! Local blocks: small kriging systems on overlapping patches, each with a linear warp of its own,
//! blended by a partition of unity. Their cost is linear in the samples.

mod adapt;
mod atoms;
mod batch;
mod blend;
mod cells;
mod evidence;
mod fill;
mod layout;
mod levels;
mod plan;
mod setting;
mod store;

pub use batch::{Batch, Outcome, Patch, Queries, Source};
pub use levels::{Levels, respond};
pub use plan::Limits;
pub use setting::{Setting, Traits};

use super::site::Site;
use crate::math::median;
use cells::Cells;
use glam::DMat4;

/// The part of a patch that its solve sets, beside its coefficients.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Solved {
    setting: Setting,
    level: f32,
    /// The variance that the variogram's unit stands for.
    amplitude: f32,
}

/// A field made of patches.
#[derive(Clone, Debug, PartialEq)]
pub struct Patches {
    dims: usize,
    /// From the unit box to the frame of the atoms and the cells.
    frame: DMat4,
    spacing: f64,
    atoms: Vec<Site>,
    cells: Cells,
    /// The members of a cell, a multiple of four.
    size: usize,
    /// The patches on each cell, which are averaged.
    layers: usize,
    members: Vec<u32>,
    solved: Vec<Solved>,
    coefficients: Vec<f32>,
}

impl Patches {
    /// The number of patches.
    pub fn count(&self) -> usize {
        self.solved.len()
    }

    /// The real numbers that define the field.
    pub fn parameters(&self) -> usize {
        parameters(self.dims, self.atoms.len(), self.count(), self.size)
    }

    /// A typical patch's variance far from its members.
    fn sill(&self) -> f64 {
        let fitted = self
            .solved
            .iter()
            .filter(|it| it.amplitude > 0.0)
            .step_by(self.solved.len() / 100_000 + 1);
        median(fitted.map(|it| f64::from(it.amplitude) * it.setting.far_variogram()))
    }

    fn source(&self) -> Source<'_> {
        Source { atoms: &self.atoms, dims: self.dims, spacing: self.spacing }
    }

    fn patch(&self, index: usize) -> Patch<'_> {
        let cell = index / self.layers;
        Patch {
            centre: self.cells.centre(cell),
            members: &self.members[cell * self.size..][..self.size],
            setting: self.solved[index].setting,
            coefficients: &self.coefficients[index * self.size..][..self.size],
        }
    }
}

/// The atoms' places, and each patch's coefficients, level, warp and variogram.
fn parameters(dims: usize, atoms: usize, patches: usize, size: usize) -> usize {
    atoms * dims + patches * (size + 1 + Traits::count(dims))
}
