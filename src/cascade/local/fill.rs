//! Fitting patches by a plan.

use super::atoms::{FINEST_GRAIN, pooled};
use super::batch::{Batch, Patch};
use super::layout::{layout, members_of};
use super::plan::Plan;
use super::setting::{NOISE, Setting};
use super::{Patches, Solved};
use crate::cascade::site::{Site, minus};
use crate::cascade::tree::Tree;
use crate::gpu::Gpu;
use crate::{Error, Progress, Result};
use bytemuck::Zeroable;
use glam::DMat4;

/// Pools of up to this many samples are too small for their curvature to matter.
const CORRECTED_POOL: usize = 3;
/// How often a solve that f32 could not carry is repeated with a stronger ridge.
const MOST_RETRIES: usize = 8;

impl Patches {
    /// Finds the members of some cells.
    pub(super) fn enlist(&mut self, tree: &Tree, cells: &[usize]) {
        for lot in cells.chunks(Batch::capacity(self.size)) {
            let members = members_of(tree, &self.cells, lot, self.size);
            for (&cell, members) in lot.iter().zip(members.chunks(self.size)) {
                self.members[cell * self.size..][..self.size].copy_from_slice(members);
            }
        }
    }
}

impl Plan {
    /// Fits every patch.
    pub fn fit(&self, gpu: &Gpu, sites: &[Site], progress: Progress) -> Result<Patches> {
        let tree = pooled(sites, &self.frame, self.grain);
        let mut patches = self.empty(&tree);
        let all = Vec::from_iter(0..patches.cells.count());
        patches.enlist(&tree, &all);
        patches.atoms = tree.sites;
        self.fill(gpu, &mut patches, &all, progress)?;
        if self.grain > FINEST_GRAIN && sites.len() > CORRECTED_POOL * patches.atoms.len() {
            self.correct_pooling(gpu, &mut patches, sites, &all)?;
        }
        Ok(patches)
    }

    /// The cells of some atoms, with room for their patches.
    pub(super) fn empty(&self, tree: &Tree) -> Patches {
        let ((cells, size), layers) = (layout(tree, &self.limits), self.settings.len());
        Patches {
            dims: self.limits.dims,
            frame: self.frame,
            spacing: self.spacing,
            atoms: Vec::new(),
            members: vec![0; cells.count() * size],
            solved: bytemuck::zeroed_vec(cells.count() * layers),
            coefficients: vec![0.0; cells.count() * layers * size],
            cells,
            size,
            layers,
        }
    }

    /// Fits the patches of some cells that have their members.
    pub(super) fn fill(
        &self,
        gpu: &Gpu,
        patches: &mut Patches,
        cells: &[usize],
        progress: Progress,
    ) -> Result<()> {
        let lots = cells.chunks(Batch::capacity(patches.size * patches.layers));
        for (done, lot) in lots.clone().enumerate() {
            let indices = patches.indices(lot);
            let unsolved = |&index: &usize| Patch {
                setting: self.settings[index % patches.layers],
                coefficients: &[],
                ..patches.patch(index)
            };
            let mut adapted: Vec<Patch> = indices.iter().map(unsolved).collect();
            self.adaptation.apply(gpu, patches.source(), &mut adapted)?;
            let settings: Vec<Setting> = adapted.iter().map(|patch| patch.setting).collect();
            indices.iter().zip(settings).for_each(|(&index, setting)| {
                patches.solved[index] = Solved { setting, ..Solved::zeroed() }
            });
            self.solve(gpu, patches, &indices)?;
            progress.report((done + 1) as f64 / lots.len() as f64);
        }
        Ok(())
    }

    fn solve(&self, gpu: &Gpu, patches: &mut Patches, indices: &[usize]) -> Result<()> {
        let mut unsound = self.solve_once(gpu, patches, indices)?;
        for _ in 0..MOST_RETRIES {
            if unsound.is_empty() {
                return Ok(());
            }
            for &index in &unsound {
                let noise = &mut patches.solved[index].setting.variogram[NOISE];
                *noise = (30.0 * *noise).max(1e-4);
            }
            unsound = self.solve_once(gpu, patches, &unsound)?;
        }
        Err(Error::Internal("a patch could not be solved".into()))
    }

    /// Returns the patches whose solves were unsound.
    fn solve_once(
        &self,
        gpu: &Gpu,
        patches: &mut Patches,
        indices: &[usize],
    ) -> Result<Vec<usize>> {
        let unsolved: Vec<Patch> = indices
            .iter()
            .map(|&index| Patch { coefficients: &[], ..patches.patch(index) })
            .collect();
        let (outcomes, coefficients) =
            Batch::new(gpu, patches.source(), &unsolved, patches.size).solve()?;
        for ((&index, outcome), coefficients) in
            indices.iter().zip(&outcomes).zip(coefficients.chunks(patches.size))
        {
            patches.coefficients[index * patches.size..][..patches.size]
                .copy_from_slice(coefficients);
            patches.solved[index].level = outcome.level;
            // A patch that happens to be flat keeps a little of the field's amplitude.
            patches.solved[index].amplitude =
                (outcome.squares + 0.01 * self.amplitude as f32) / outcome.freedom.max(1.0);
        }
        Ok(indices
            .iter()
            .zip(outcomes)
            .filter(|(_, outcome)| !outcome.is_sound())
            .map(|it| *it.0)
            .collect())
    }

    /// A curved field's mean over a pool is not its value at the pool's centre. So each atom takes
    /// the fitted value there plus its samples' mean residual, and the patches are solved again.
    fn correct_pooling(
        &self,
        gpu: &Gpu,
        patches: &mut Patches,
        sites: &[Site],
        cells: &[usize],
    ) -> Result<()> {
        let residuals = minus(sites, &patches.values(gpu, sites)?);
        // The same places pool into the same atoms, in the same order.
        let mean_residuals = pooled(&residuals, &self.frame, self.grain).sites;
        let fitted = patches.values_through(gpu, &DMat4::IDENTITY, &patches.atoms)?;
        for ((atom, residual), fitted) in patches.atoms.iter_mut().zip(mean_residuals).zip(fitted) {
            atom.value = fitted + residual.value;
        }
        let mut lots = cells.chunks(Batch::capacity(patches.size * patches.layers));
        lots.try_for_each(|lot| self.solve(gpu, patches, &patches.indices(lot)))
    }
}
