//! The levels of a network, from a residual to a change.
//!
//! Waves and heat reach only a few cells in a stage, and have one level. Pressure reaches everywhere
//! at once, so flow has a U-Net: residuals are pooled down to a single row of cells, and on the way
//! up each level's layers see what the coarser change has left of its own residual.

use super::level::{Batches, Level, Network, Problem};
use super::spline::{Spline, pooling};
use crate::error::Result;
use crate::gpu::{Gpu, Program};
use crate::ops::Resampling;

/// A coarser cell spans this many at most. It still has a coefficient for each.
const COARSENING: usize = 4;

/// The ways between a level and the next coarser one.
pub struct Link {
    pub pooling: Resampling,
    pub upsampling: Resampling,
    occupancy: Resampling,
}

pub struct UNet {
    pub network: Network,
    /// From the finest on.
    pub levels: Vec<Level>,
    pub links: Vec<Link>,
}

impl UNet {
    pub fn new(
        gpu: &Gpu,
        network: &Network,
        spline: &Spline,
        cells: [usize; 2],
        batches: Batches,
    ) -> Result<Self> {
        let sizes = sizes(spline, cells);
        let link = |&[fine, coarse]: &[[usize; 2]; 2]| {
            let up = [0, 1].map(|axis| spline.upsampling(coarse[axis], fine[axis]));
            Link {
                pooling: Resampling::new(gpu, &up.each_ref().map(|it| it.transpose())),
                upsampling: Resampling::new(gpu, &up),
                occupancy: Resampling::new(gpu, &[0, 1].map(|it| pooling(fine[it], coarse[it]))),
            }
        };
        Ok(Self {
            network: network.clone(),
            levels: sizes
                .iter()
                .map(|&it| Level::new(gpu, spline, &network.layers, it, batches))
                .collect::<Result<_>>()?,
            links: sizes.array_windows().map(link).collect(),
        })
    }

    pub fn finest(&self) -> &Level {
        &self.levels[0]
    }

    /// Gives each domain its problem, as the finest level sees it.
    pub fn pose(&self, gpu: &Gpu, problems: &[Problem]) {
        for level in &self.levels {
            let [x, y] = [0, 1].map(|it| self.finest().cells[it] as f32 / level.cells[it] as f32);
            let coarse = |&fine: &Problem| Problem {
                stiffness: fine.stiffness / (x * y),
                stretch: fine.stretch * (x / y).sqrt(),
                ..fine
            };
            gpu.write(&level.problems, &Vec::from_iter(problems.iter().map(coarse)));
        }
    }

    /// Records what the gates see, from the finest occupancy.
    pub fn survey(&self, program: &mut Program) {
        for (link, [fine, coarse]) in self.links.iter().zip(self.levels.array_windows()) {
            link.occupancy.record(program, &fine.occupancy, &coarse.occupancy);
        }
        self.levels.iter().for_each(|level| level.survey(program));
    }

    /// Records the gates.
    pub fn gate(&self, program: &mut Program) {
        self.levels.iter().for_each(|level| level.gate(program, &self.network));
    }

    /// Records the finest level's change, from its residual.
    pub fn forward(&self, program: &mut Program, pass: usize) {
        for (link, [fine, coarse]) in self.links.iter().zip(self.levels.array_windows()) {
            link.pooling.record(program, &fine.residual, &coarse.residual);
        }
        for (index, level) in self.levels.iter().enumerate().rev() {
            if let Some(link) = self.links.get(index) {
                link.upsampling.record(program, &self.levels[index + 1].change, &level.change);
            }
            level.smooth(program, &self.network, pass, index < self.links.len());
        }
    }
}

/// The cells of each level, from the finest on.
pub fn sizes(spline: &Spline, cells: [usize; 2]) -> Vec<[usize; 2]> {
    std::iter::successors(Some(cells), |&it| coarser(it).filter(|_| spline.order > 0)).collect()
}

/// The next level's cells, which stay about square.
fn coarser(cells: [usize; 2]) -> Option<[usize; 2]> {
    let shorter = cells[0].min(cells[1]);
    let ratio = shorter as f64 / shorter.div_ceil(COARSENING) as f64;
    (shorter > 1).then(|| cells.map(|along| (along as f64 / ratio).round() as usize))
}
