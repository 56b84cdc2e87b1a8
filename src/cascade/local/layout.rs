//! How many patches a field gets, how large they are, and which atoms each holds.

use super::atoms::{FINEST_GRAIN, grain_of, pooled};
use super::batch::NOBODY;
use super::cells::Cells;
use super::evidence::WHOLE;
use super::{Limits, parameters};
use crate::cascade::site::Site;
use crate::cascade::tree::Tree;
use glam::DMat4;
use rayon::prelude::*;

/// Above this, windows are narrow to save time.
const MANY_ATOMS: usize = 50_000;

/// Patches are as large as a small field can afford, and never under 32.
pub fn patch_size(atoms: usize, limits: &Limits) -> usize {
    if atoms <= WHOLE {
        return atoms.next_multiple_of(4);
    }
    let (least, most) = [(32., 48.), (32., 64.), (48., 128.), (64., 160.)][limits.dims - 1];
    let affordable = 32.0 * (1e5 / atoms as f64).cbrt();
    (affordable.clamp(least, most) as usize).next_multiple_of(4)
}

/// The cells, and the members of each.
pub fn layout(tree: &Tree, limits: &Limits) -> (Cells, usize) {
    let (atoms, size) = (tree.sites.len(), patch_size(tree.sites.len(), limits));
    let most = match limits.parameters {
        _ if atoms <= WHOLE => atoms,
        Some(_) => 2 * size / 3,
        None => (size / 4).max(24),
    };
    // Wider windows average more patches, for a slightly better field at a higher cost.
    let overlap = if atoms > MANY_ATOMS || limits.parameters.is_some() {
        1.5
    } else {
        [1.9, 1.9, 1.6, 1.45][limits.dims - 1]
    };
    (Cells::around(tree, most, overlap), size)
}

pub fn members_of(tree: &Tree, cells: &Cells, chosen: &[usize], size: usize) -> Vec<u32> {
    let mut members = vec![NOBODY; chosen.len() * size];
    members.par_chunks_mut(size).zip(chosen).for_each(|(members, &cell)| {
        tree.surrounding(&cells.support(cell), members);
    });
    members
}

/// Pools the sites, at a coarser grain if their patches would have too many parameters.
pub fn within_limit(
    sites: &[Site],
    frame: &DMat4,
    grain: &mut f64,
    limits: &Limits,
) -> (Tree, Option<Cells>) {
    loop {
        let tree = pooled(sites, frame, *grain);
        let Some(most) = limits.parameters else { return (tree, None) };
        let (cells, size) = layout(&tree, limits);
        let excess =
            parameters(limits.dims, tree.sites.len(), cells.count(), size) as f64 / most as f64;
        if excess <= 1.0 {
            return (tree, Some(cells));
        }
        let coarser = *grain * excess.powf(0.25 / limits.dims as f64).max(1.02);
        *grain = if *grain > FINEST_GRAIN {
            coarser
        } else {
            grain_of(&tree, limits.dims, excess / 4.0, limits.seed).max(2.0 * FINEST_GRAIN)
        };
    }
}
