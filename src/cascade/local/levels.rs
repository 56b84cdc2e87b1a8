//! One level of patches, or two where nearly exact samples lie along lines.
//!
//! Traits that suit neighbours on a contour or a track overshoot in the gaps between them. So a
//! first level sees the samples pooled at the scale of the gaps, and a second restores the detail.

use super::Patches;
use super::plan::{Limits, Plan};
use crate::cascade::site::{Point, Site, minus};
use crate::data::{Request, Response};
use crate::gpu::Gpu;
use crate::{Progress, Result};
use std::borrow::Cow;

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
        self.stack(gpu, sites, |rest| self.fine.fit(gpu, rest, progress))
    }

    /// The field at some points, from no more patches than that takes.
    pub fn predict(
        &self,
        gpu: &Gpu,
        sites: &[Site],
        points: &[Point],
        request: &Request,
    ) -> Result<Response> {
        let levels = self.stack(gpu, sites, |rest| self.fine.fit_around(gpu, rest, points))?;
        respond(gpu, &levels, points, request)
    }

    fn stack(
        &self,
        gpu: &Gpu,
        sites: &[Site],
        fit_fine: impl Fn(&[Site]) -> Result<Patches>,
    ) -> Result<Vec<Patches>> {
        let (mut levels, mut rest) = (Vec::new(), Cow::from(sites));
        if let Some(coarse) = &self.coarse {
            let patches = coarse.fit(gpu, sites, Progress::SILENT)?;
            rest = minus(sites, &patches.values(gpu, sites)?).into();
            levels.push(patches);
        }
        levels.push(fit_fine(&rest)?);
        Ok(levels)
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
