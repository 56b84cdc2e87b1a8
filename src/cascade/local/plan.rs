//! What is decided once for a whole field, and fitting patches by it.

use super::adapt::Adaptation;
use super::atoms::{FINEST_GRAIN, gaps, grain_of, pooled, transformed};
use super::batch::{Batch, NOBODY, Patch, Source};
use super::cells::Cells;
use super::evidence::{Evidence, WHOLE};
use super::setting::{NOISE, Setting, Traits};
use super::{Patches, Solved, parameters};
use crate::cascade::site::{Point, Site, draw, minus, places};
use crate::cascade::tree::Tree;
use crate::data::Request;
use crate::gpu::Gpu;
use crate::{Error, Progress, Result};
use bytemuck::Zeroable;
use nalgebra::Matrix4;
use rayon::prelude::*;

const MOST_ROUNDS: usize = 8;
/// Atoms are pooled while each has less than this share in the field at its place, since a patch
/// of them could not average their noise away.
const LEAST_LEVERAGE: f64 = 0.2;
/// In local spacings: the gaps above which samples lie along lines, and below which they are even.
const LINES: f64 = 1.0;
const EVEN: f64 = 0.62;
/// Pools of up to this many samples are too small for their curvature to matter.
const CORRECTED_POOL: usize = 3;
/// The patches that an adaptation is learned from.
const PILOTS: usize = 600;
/// Where the cells times the squared number of traits exceed this, patches try fewer changes.
const FRUGAL_WORK: usize = 250_000;
const MANY_ATOMS: usize = 50_000;
/// How often a solve that f32 could not carry is repeated with a stronger ridge.
const MOST_RETRIES: usize = 8;

/// What the caller fixes.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The coordinates.
    pub dims: usize,
    /// Each axis's length, as far as it can be told beforehand.
    pub aspect: Point,
    /// The most parameters.
    pub parameters: Option<usize>,
    /// The noise, as a multiple of the variogram at one spacing.
    pub ridge: Option<f64>,
    /// Decides which patches are looked at.
    pub seed: u64,
}

/// How to fit patches to a field.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The variance of a sample of unit weight.
    pub noise: f64,
    /// The width of the gaps, if the samples lie along lines.
    pub gap: Option<f64>,
    /// The warp that `frame` adds to the axes' aspect.
    applied: Matrix4<f64>,
    frame: Matrix4<f64>,
    limits: Limits,
    grain: f64,
    spacing: f64,
    amplitude: f64,
    /// One for each layer of patches.
    settings: Vec<Setting>,
    adaptation: Adaptation,
}

impl Plan {
    /// Finds the field's traits and the grain at which to pool its samples. `None` if no patch
    /// fits within the limit on parameters. A plan that is to `bridge` the gaps of another pools the
    /// samples until they are evenly spread.
    pub fn tune(
        gpu: &Gpu,
        sites: &[Site],
        limits: Limits,
        bridge: Option<&Self>,
    ) -> Result<Option<Self>> {
        let Limits { dims, seed, .. } = limits;
        if limits.parameters.is_some_and(|most| most < parameters(dims, 4, 1, 4)) {
            return Ok(None);
        }
        let aspect = Matrix4::from_diagonal(&limits.aspect.into());
        let (mut applied, mut grain, mut earlier) =
            (Matrix4::identity(), FINEST_GRAIN, None::<(Traits, f64)>);
        if let Some(&Self { applied: warp, gap: Some(gap), frame, .. }) = bridge {
            (applied, grain) = (warp, gap);
            while grain < 1.0 && gaps(&pooled(sites, &frame, grain), dims, seed)[0] > EVEN {
                grain *= 1.3;
            }
        }
        let mut ever_uneven = bridge.is_some();
        for round in 1.. {
            let frame = applied * aspect;
            let (tree, cells) = within_limit(sites, &frame, &mut grain, &limits);
            let evidence = Evidence::new(gpu, &tree, dims, applied, limits.ridge, seed);
            let spacing = evidence.spacing;
            let traits =
                evidence.likeliest(earlier.map(|(traits, old)| traits.respaced(spacing / old)))?;
            let (amplitude, leverage) = evidence.amplitude_and_leverage(&traits)?;

            let whole = tree.sites.len() <= WHOLE;
            let [gaps, gap] = if whole || dims == 1 { [0.0; 2] } else { gaps(&tree, dims, seed) };
            ever_uneven |= gaps > LINES;
            let left_over = traits.metric(dims) * applied.try_inverse().unwrap_or(applied);
            let unevenness = left_over.singular_values().max() / left_over.singular_values().min();
            let pool = leverage < LEAST_LEVERAGE && limits.ridge.is_none();
            if !whole && round < MOST_ROUNDS && (pool || unevenness > 1.5) {
                if unevenness < 3.0 && pool {
                    grain = grain_of(
                        &tree,
                        dims,
                        (1.6 * LEAST_LEVERAGE / leverage.max(0.01)).min(16.0),
                        seed,
                    )
                    .max(1.2 * grain);
                }
                (applied, earlier) = (traits.metric(dims), Some((traits, spacing)));
                continue;
            }

            let averaged = whole && limits.parameters.is_none();
            let draws = if averaged { evidence.plausible(&traits, seed)? } else { vec![traits] };
            let settings = draws.iter().map(|it| it.setting(dims, &applied)).collect();
            let noise = amplitude * traits.0[NOISE].exp();
            let adaptation = Adaptation::NONE;
            let mut plan = Self {
                noise,
                gap: (gaps > LINES).then_some(gap),
                applied,
                frame,
                limits,
                grain,
                spacing,
                amplitude,
                settings,
                adaptation,
            };
            // A patch on one line cannot tell how the field varies across it.
            if !whole && !ever_uneven {
                plan.adaptation = plan.learn_adaptation(
                    gpu,
                    &tree,
                    &cells.unwrap_or_else(|| layout(&tree, &limits).0),
                )?;
            }
            return Ok(Some(plan));
        }
        unreachable!("the last round returns")
    }

    /// A point of the unit box, in the frame where the field varies alike along every direction.
    pub fn warp(&self, point: &Point) -> Point {
        transformed(&self.frame, point)
    }

    /// Whether patches get warps of their own.
    pub fn warps(&self) -> bool {
        self.adaptation.warps()
    }

    /// The same plan with no adaptation and at least this much noise: a quick, smoothing fit.
    /// `None` if the plan smooths that much already.
    pub fn smoothing(&self, least_noise: f32) -> Option<Self> {
        let mut setting = self.settings[self.settings.len() / 2];
        let noise = std::mem::replace(&mut setting.variogram[NOISE], least_noise);
        (noise < least_noise).then(|| Self {
            settings: vec![setting],
            adaptation: Adaptation::NONE,
            ..self.clone()
        })
    }

    /// Fits every patch.
    pub fn fit(&self, gpu: &Gpu, sites: &[Site], progress: Progress) -> Result<Patches> {
        let (mut patches, tree) = self.empty(sites);
        let all = Vec::from_iter(0..patches.cells.count());
        self.fill(gpu, &mut patches, tree, &all, progress)?;
        if self.grain > FINEST_GRAIN && sites.len() > CORRECTED_POOL * patches.atoms.len() {
            self.correct_pooling(gpu, &mut patches, sites, &all)?;
        }
        Ok(patches)
    }

    /// Fits only the patches that reach some points.
    pub fn fit_around(&self, gpu: &Gpu, sites: &[Site], points: &[Point]) -> Result<Patches> {
        let (mut patches, tree) = self.empty(sites);
        let points: Vec<Point> = points.iter().map(|point| self.warp(point)).collect();
        let mut wanted: Vec<usize> =
            patches.cells.covering(&points).iter().map(|it| it.0 as usize).collect();
        wanted.dedup();
        self.fill(gpu, &mut patches, tree, &wanted, Progress::SILENT)?;
        Ok(patches)
    }

    fn empty(&self, sites: &[Site]) -> (Patches, Tree) {
        let tree = pooled(sites, &self.frame, self.grain);
        let ((cells, size), layers) = (layout(&tree, &self.limits), self.settings.len());
        let patches = Patches {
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
        };
        (patches, tree)
    }

    fn fill(
        &self,
        gpu: &Gpu,
        patches: &mut Patches,
        tree: Tree,
        cells: &[usize],
        progress: Progress,
    ) -> Result<()> {
        let lots = cells.chunks(Batch::capacity(patches.size * patches.layers));
        for lot in lots.clone() {
            let members = members_of(&tree, &patches.cells, lot, patches.size);
            for (&cell, members) in lot.iter().zip(members.chunks(patches.size)) {
                patches.members[cell * patches.size..][..patches.size].copy_from_slice(members);
            }
        }
        patches.atoms = tree.sites;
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
        let fitted =
            patches.respond_in_frame(gpu, &places(&patches.atoms), &Request::default())?.values();
        for ((atom, residual), fitted) in patches.atoms.iter_mut().zip(mean_residuals).zip(fitted) {
            atom.value = fitted + residual.value;
        }
        let mut lots = cells.chunks(Batch::capacity(patches.size * patches.layers));
        lots.try_for_each(|lot| self.solve(gpu, patches, &patches.indices(lot)))
    }

    fn learn_adaptation(&self, gpu: &Gpu, tree: &Tree, cells: &Cells) -> Result<Adaptation> {
        let Limits { dims, seed, ridge, .. } = self.limits;
        let (chosen, size) =
            (draw(cells.count(), PILOTS, seed), patch_size(tree.sites.len(), &self.limits));
        let members = members_of(tree, cells, &chosen, size);
        let pilot = |(&cell, members)| Patch {
            centre: cells.centre(cell),
            members,
            setting: self.settings[0],
            coefficients: &[],
        };
        let mut pilots: Vec<Patch> = chosen.iter().zip(members.chunks(size)).map(pilot).collect();
        let source = Source { atoms: &tree.sites, dims, spacing: self.spacing };
        Adaptation::learn(
            gpu,
            source,
            &mut pilots,
            self.amplitude,
            cells.count() * Traits::count(dims).pow(2) > FRUGAL_WORK,
            ridge.is_none(),
        )
    }
}

/// Patches are as large as a small field can afford, and never under 32.
fn patch_size(atoms: usize, limits: &Limits) -> usize {
    if atoms <= WHOLE {
        return atoms.next_multiple_of(4);
    }
    let (least, most) = [(32., 48.), (32., 64.), (48., 128.), (64., 160.)][limits.dims - 1];
    let affordable = 32.0 * (1e5 / atoms as f64).cbrt();
    (affordable.clamp(least, most) as usize).next_multiple_of(4)
}

/// The cells, and the members of each.
fn layout(tree: &Tree, limits: &Limits) -> (Cells, usize) {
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

fn members_of(tree: &Tree, cells: &Cells, chosen: &[usize], size: usize) -> Vec<u32> {
    let mut members = vec![NOBODY; chosen.len() * size];
    members.par_chunks_mut(size).zip(chosen).for_each(|(members, &cell)| {
        tree.surrounding(&cells.support(cell), members);
    });
    members
}

/// Pools the sites, at a coarser grain if their patches would have too many parameters.
fn within_limit(
    sites: &[Site],
    frame: &Matrix4<f64>,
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
