//! One level of patches, or two where nearly exact samples lie along lines.
//!
//! Traits that suit neighbours on a contour or a track overshoot in the gaps between them. So a
//! first level sees the samples pooled at the scale of the gaps, and a second restores the detail.

use super::Patches;
use super::atoms::{pooled, pooled_without};
use super::plan::{Limits, Plan};
use crate::cascade::site::{Point, Site, minus, without};
use crate::cascade::tree::Tree;
use crate::data::{Request, Response};
use crate::gpu::Gpu;
use crate::{Progress, Result};
use std::borrow::Cow;
use std::mem::take;

/// The share of its sill below which a level's variance shows that samples are near.
const SURE: f64 = 0.05;

/// The plans of a field's levels, each for what the earlier ones leave.
#[derive(Clone, Debug)]
pub struct Levels {
    coarse: Option<Plan>,
    /// The last level.
    pub fine: Plan,
}

impl Levels {
    /// `None` if no patch fits within the limit on parameters.
    pub fn tune(gpu: &Gpu, sites: &[Site], limits: Limits) -> Result<Option<Self>> {
        let Some(plan) = Plan::tune(gpu, sites, limits, None)? else { return Ok(None) };
        if plan.gap.is_some()
            && limits.parameters.is_none()
            && let Some(coarse) = Plan::tune(gpu, sites, limits, Some(&plan))?
        {
            let rest = minus(sites, &coarse.fit(gpu, sites, Progress::SILENT)?.values(gpu, sites)?);
            return Ok(Plan::tune(gpu, &rest, limits, None)?
                .map(|fine| Self { coarse: Some(coarse), fine }));
        }
        Ok(Some(Self { coarse: None, fine: plan }))
    }

    /// Levels for other samples, under the same limits.
    pub fn retuned(&self, gpu: &Gpu, sites: &[Site]) -> Result<Option<Self>> {
        Self::tune(gpu, sites, self.fine.limits)
    }

    /// The same with a last level that has at least this much noise, unless it has already.
    pub fn smoothing(&self, least_noise: f32) -> Option<Self> {
        Some(Self { fine: self.fine.smoothing(least_noise)?, coarse: self.coarse.clone() })
    }

    /// Fits every patch.
    pub fn fit(&self, gpu: &Gpu, sites: &[Site], progress: Progress) -> Result<Vec<Patches>> {
        let (mut levels, rest) = self.fit_coarse(gpu, sites)?;
        levels.push(self.fine.fit(gpu, &rest, progress)?);
        Ok(levels)
    }

    /// The field of all the sites but some rows.
    pub fn without(&self, gpu: &Gpu, sites: &[Site], rows: &[usize]) -> Result<Predictor<'_>> {
        let plan @ Plan { frame, grain, .. } = &self.fine;
        let (mut levels, tree) = if self.coarse.is_some() {
            let kept = without(sites, rows);
            let (levels, rest) = self.fit_coarse(gpu, &kept)?;
            (levels, pooled(&rest, frame, *grain))
        } else {
            let mut rows = rows.to_vec();
            rows.sort_unstable();
            (Vec::new(), pooled_without(sites, &rows, frame, *grain))
        };
        levels.push(plan.empty(&tree));
        Ok(Predictor { plan, levels, tree })
    }

    /// The first of two levels, and what it leaves.
    fn fit_coarse<'a>(
        &self,
        gpu: &Gpu,
        sites: &'a [Site],
    ) -> Result<(Vec<Patches>, Cow<'a, [Site]>)> {
        let Some(coarse) = &self.coarse else { return Ok((Vec::new(), sites.into())) };
        let patches = coarse.fit(gpu, sites, Progress::SILENT)?;
        let rest = minus(sites, &patches.values(gpu, sites)?);
        Ok((vec![patches], rest.into()))
    }
}

/// Levels whose last is fitted only where it is asked about.
pub struct Predictor<'a> {
    plan: &'a Plan,
    levels: Vec<Patches>,
    /// It holds the last level's atoms between questions.
    tree: Tree,
}

impl Predictor<'_> {
    /// The field at points of the unit box.
    pub fn at(&mut self, gpu: &Gpu, points: &[Point], request: &Request) -> Result<Response> {
        let (last, Self { plan, levels, tree }) = (self.levels.len() - 1, self);
        let warped = Vec::from_iter(points.iter().map(|point| plan.warp(point)));
        let mut cells =
            Vec::from_iter(levels[last].cells.covering(&warped).iter().map(|it| it.0 as usize));
        cells.dedup();
        levels[last].enlist(tree, &cells);
        levels[last].atoms = take(&mut tree.sites);
        plan.fill(gpu, &mut levels[last], &cells, Progress::SILENT)?;
        let response = respond(gpu, levels, points, request);
        tree.sites = take(&mut levels[last].atoms);
        response
    }
}

/// The sum of some levels at points of the unit box.
pub fn respond(
    gpu: &Gpu,
    levels: &[Patches],
    points: &[Point],
    request: &Request,
) -> Result<Response> {
    let mut response = request.zero(points.len());
    for level in levels {
        let own = level.respond(gpu, points, request)?;
        // Where a level is sure of itself, it has also corrected those before it.
        let sure = SURE * level.sill();
        response
            .variances
            .iter_mut()
            .zip(&own.variances)
            .for_each(|(earlier, own)| *earlier *= own / (own + sure).max(f64::MIN_POSITIVE));
        response.add(&own);
    }
    Ok(response)
}
