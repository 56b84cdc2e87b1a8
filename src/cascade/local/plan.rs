//! What is decided once for a whole field: its frame, its grain, its traits and how patches adapt.

use super::adapt::Adaptation;
use super::atoms::{FINEST_GRAIN, gaps, grain_of, pooled, transformed};
use super::batch::{Patch, Source};
use super::cells::Cells;
use super::evidence::{Evidence, WHOLE};
use super::layout::{layout, members_of, patch_size, within_limit};
use super::parameters;
use super::setting::{NOISE, Setting, Traits};
use crate::Result;
use crate::cascade::site::{Point, Site, draw};
use crate::cascade::tree::Tree;
use crate::gpu::Gpu;
use glam::DMat4;

const MOST_ROUNDS: usize = 8;
/// Atoms are pooled while each has less than this share in the field at its place, since a patch
/// of them could not average their noise away.
const LEAST_LEVERAGE: f64 = 0.2;
/// In local spacings: the gaps above which samples lie along lines, and below which they are even.
const LINES: f64 = 1.0;
const EVEN: f64 = 0.62;
/// With less noise than this, a fit follows a line closely enough to overshoot beside it.
const OVERSHOOTS: f64 = 3e-3;
/// The patches that an adaptation is learned from.
const PILOTS: usize = 600;
/// Where the cells times the squared number of traits exceed this, patches try fewer changes.
const FRUGAL_WORK: usize = 250_000;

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
    /// The width of the gaps, if the samples lie along lines and the fit would overshoot between them.
    pub gap: Option<f64>,
    /// The warp that `frame` adds to the axes' aspect.
    applied: DMat4,
    pub(super) frame: DMat4,
    pub(super) limits: Limits,
    pub(super) grain: f64,
    pub(super) spacing: f64,
    pub(super) amplitude: f64,
    /// One for each layer of patches.
    pub(super) settings: Vec<Setting>,
    pub(super) adaptation: Adaptation,
}

impl Plan {
    /// Finds the field's traits and the grain at which to pool its samples. `None` if they lie at
    /// one place, or no patch fits within the limit on parameters.
    ///
    /// A plan that is to `bridge` the gaps of another pools the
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
        let aspect = DMat4::from_diagonal(limits.aspect.into());
        let (mut applied, mut grain, mut earlier) =
            (DMat4::IDENTITY, FINEST_GRAIN, None::<(Traits, f64)>);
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
            if tree.sites.len() < 2 {
                return Ok(None);
            }
            let evidence = Evidence::new(gpu, &tree, dims, applied, limits.ridge, seed);
            let spacing = evidence.spacing;
            let traits =
                evidence.likeliest(earlier.map(|(traits, old)| traits.respaced(spacing / old)))?;
            let (amplitude, leverage) = evidence.amplitude_and_leverage(&traits)?;

            let whole = tree.sites.len() <= WHOLE;
            let [gaps, gap] = if whole || dims == 1 { [0.0; 2] } else { gaps(&tree, dims, seed) };
            ever_uneven |= gaps > LINES;
            let left_over = (traits.metric(dims) * applied.inverse()).to_cols_array_2d();
            let stretches = nalgebra::Matrix4::from(left_over).singular_values();
            let unevenness = stretches.max() / stretches.min();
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
                gap: (gaps > LINES && traits.0[NOISE].exp() < OVERSHOOTS).then_some(gap),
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
        let mut setting = self.settings[0];
        let noise = std::mem::replace(&mut setting.variogram[NOISE], least_noise);
        (noise < least_noise).then(|| Self {
            settings: vec![setting],
            adaptation: Adaptation::NONE,
            ..self.clone()
        })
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
