//! Growing the cascade: waves are added at the peaks of the residual's spectrum while they explain
//! more than chance would.

use super::device::Rows;
use super::grow::{best_ring, curved_waves, span_radii};
use super::refine::{EXACT, noise_of, polish, select};
use super::spectrum::{Lattice, Peak, Spectrum};
use super::wave::{Role, Wave, parameters};
use super::{MOST_PARAMETERS, values};
use crate::Result;
use crate::cascade::site::{Site, energy, minus, places};
use crate::cascade::tree::Neighbours;
use crate::gpu::Gpu;
use std::slice::from_mut;

const MOST_ROUNDS: usize = 24;
const PLANE_ROUNDS: usize = 6;
/// The plane waves that one round may add.
const PLANES_AT_ONCE: usize = 12;
/// A plane wave whose candidate terms promise under this share of its own gain is taken as plane.
const PURE: f64 = 0.2;
/// The searches for a curved wave that may fail before only plane ones are tried.
const CURVED_FAILURES: usize = 2;
const FEW_WAVES: usize = 5;
/// Waves that divide the misfit by this need not stand out of the spectrum.
const DOMINANT: f64 = 6.0;
/// A residual whose variance is this many times its roughness is far from white noise.
const COLOURED: f64 = 3.0;
/// A plane wave that leaves this share of the roughness helps, whatever else remains.
const SMOOTHER: f64 = 0.9;
/// The parameters within which waves must, at their present pace, bring the residual's variance
/// down to its roughness.
const CATCH_UP: f64 = 130.0;
/// The cycles across the box from which a wave can be followed outward.
const SHORT: f64 = 2.5;
/// With this many parameters, a search for plane waves alone is tried as well.
const INTRICATE: usize = 30;
const MOST_TERMS: usize = 80;

pub struct Search<'a> {
    gpu: &'a Gpu,
    dims: usize,
    /// The samples, in a random order.
    sites: &'a [Site],
    rows: Rows<'a>,
    lattice: Lattice,
    most: usize,
    curved_failures: usize,
    /// Whether waves stay plane until no more are found.
    planes_first: bool,
    /// The trend, then the waves found so far.
    waves: Vec<Wave>,
    residual: Vec<Site>,
    /// The nearest neighbours of the first few samples.
    nearest: Vec<usize>,
}

impl<'a> Search<'a> {
    /// The trend and the waves in some samples, with at most `most` parameters in all.
    pub fn run(gpu: &'a Gpu, dims: usize, sites: &'a [Site], most: usize) -> Result<Vec<Wave>> {
        let neighbours = Neighbours::among(sites.iter().map(|site| site.at));
        let nearest =
            |(row, site): (usize, &Site)| neighbours.of(row, site.at, 1).pop().unwrap_or(row);
        let mut search = Self {
            nearest: sites.iter().enumerate().take(3000).map(nearest).collect(),
            gpu,
            dims,
            sites,
            rows: Rows::new(gpu, dims, sites),
            lattice: Lattice::for_sites(sites, dims),
            most: most.min(MOST_PARAMETERS).min(sites.len() / 3 + 2),
            curved_failures: 0,
            planes_first: false,
            waves: vec![Wave { terms: vec![(Role::Amplitude.constant(), 0.0)], radial: None }],
            residual: sites.into(),
        };
        // A plane through all the samples is taken even if they are too few to prove it.
        let mut plane = search.waves[0].clone();
        plane.widen((0..dims).map(|axis| Role::Amplitude.along(axis)));
        if dims < most
            && polish(&search.rows, from_mut(&mut plane), 6)?.misfit
                < 10.0 * EXACT * sites.len() as f64
        {
            return Ok(vec![plane]);
        }
        search.settle()?;
        let (start, roughness) =
            ((search.waves.clone(), search.residual.clone()), search.roughness());
        search.grow()?;
        // Long waves in a rough field are no help between neighbours, where patches work.
        if search.is_coloured() && search.roughness() > SMOOTHER * roughness {
            search.waves.truncate(1);
        }
        if parameters(&search.waves) < INTRICATE || search.is_coloured() {
            return Ok(search.waves);
        }

        // Two plane waves of like length pass for one warped wave, which is then hard to undo.
        let (cost, warped) = (search.total_cost(), std::mem::take(&mut search.waves));
        ((search.waves, search.residual), search.planes_first) = (start, true);
        search.grow()?;
        Ok(if search.total_cost() < cost { search.waves } else { warped })
    }

    /// Each wave's terms are chosen against the others as noise, so they are chosen again.
    fn grow(&mut self) -> Result<()> {
        for _ in 0..4 {
            let grown = self.add_waves()?;
            let coloured = self.is_coloured();
            if !(self.revise()? && !coloured || grown) || self.planes_first {
                break;
            }
        }
        Ok(())
    }

    fn is_coloured(&self) -> bool {
        self.noise() > COLOURED * self.roughness()
    }

    fn total_cost(&self) -> f64 {
        self.cost(energy(&self.residual), parameters(&self.waves))
    }

    fn noise(&self) -> f64 {
        noise_of(energy(&self.residual), self.sites.len(), parameters(&self.waves))
    }

    /// Half the mean squared step between neighbours' residuals: about the error of interpolation.
    fn roughness(&self) -> f64 {
        let step = |(own, &other): (&Site, &usize)| {
            let other = &self.residual[other];
            f64::from(
                (own.value - other.value).powi(2) / (own.weight.recip() + other.weight.recip()),
            )
        };
        (self.residual.iter().zip(&self.nearest).map(step).sum::<f64>() / self.nearest.len() as f64)
            .max(EXACT)
    }

    /// What the highest peak of pure noise gains, in units of its variance, with a margin.
    fn luck(&self) -> f64 {
        2.0 * self.lattice.distinct_waves().ln() + 6.0
    }

    /// The same for one peak, but higher for a short wave: a false one would ruin the derivatives.
    fn bar(&self, peak: &Peak) -> f64 {
        let longer_waves =
            peak.wavenumber.iter().map(|k| 1.0 + k.abs() / std::f64::consts::PI).product::<f64>();
        self.luck().max(4.0 * longer_waves.ln() + 10.0)
    }

    fn stands_out(&self, spectrum: &Spectrum, peak: &Peak) -> bool {
        peak.gain > self.bar(peak) * spectrum.floor(&peak.wavenumber)
    }

    fn room(&self) -> usize {
        self.most.saturating_sub(parameters(&self.waves))
    }

    fn without(&self, sites: &[Site], waves: &[Wave]) -> Result<Vec<Site>> {
        Ok(minus(sites, &values(self.gpu, waves, self.dims, &places(sites))?))
    }

    /// Fits all the waves together.
    fn settle(&mut self) -> Result<()> {
        polish(&self.rows, &mut self.waves, 6)?;
        self.residual = self.without(self.sites, &self.waves)?;
        Ok(())
    }

    /// Whether it added any.
    fn add_waves(&mut self) -> Result<bool> {
        let before = self.waves.len();
        for _ in 0..if self.planes_first { PLANE_ROUNDS } else { MOST_ROUNDS } {
            let count = (self.room() / (self.dims + 2)).min(PLANES_AT_ONCE);
            if count == 0 || self.noise() < 10.0 * EXACT {
                break;
            }
            let peaks = Spectrum::of(&self.residual, &self.lattice).peaks(
                self.luck() * self.noise(),
                count,
                |peak| peak.gain > self.bar(peak) * self.noise(),
            );
            let found = if peaks.is_empty() { Vec::new() } else { self.waves_at(&peaks, count)? };
            if found.is_empty() {
                break;
            }
            let (terms, earlier) =
                (parameters(&found), (self.waves.clone(), self.residual.clone()));
            let (noise, roughness) = (self.noise(), self.roughness());
            self.waves.extend(found);
            self.settle()?;
            // Waves take a rough field apart too slowly to catch up with patches.
            let pace = (noise / self.noise()).ln() / terms as f64;
            if pace <= (noise / roughness).ln().max(0.0) / CATCH_UP
                && self.roughness() > SMOOTHER.powf(terms as f64 / 4.0) * roughness
            {
                (self.waves, self.residual) = earlier;
                break;
            }
            // Strong waves' side lobes would pass for new waves unless their envelopes are fitted first.
            if self.waves.len() <= FEW_WAVES && !self.planes_first {
                self.revise()?;
            }
        }
        Ok(self.waves.len() > before)
    }

    /// The plane waves at the high peaks, or the one curved wave that does better; or none.
    fn waves_at(&mut self, peaks: &[Peak], count: usize) -> Result<Vec<Wave>> {
        let rows = Rows::new(self.gpu, self.dims, &self.residual);
        let mut planes = self.planes(peaks);
        if self.planes_first {
            return Ok(planes);
        }
        let total = energy(&self.residual);
        let pace = |misfit: f64, terms: usize| (total / misfit).ln() / terms as f64;
        let plane_pace = pace(polish(&rows, &mut planes, 4)?.misfit, parameters(&planes));

        let mut highest = peaks[0].wave(self.dims);
        let highest_gain = total - polish(&rows, from_mut(&mut highest), 3)?.misfit;
        let spectrum = Spectrum::of(&self.residual, &self.lattice);

        let pure = (peaks[0].cycles() < SHORT || self.stands_out(&spectrum, &peaks[0]))
            && select(&rows, &mut highest.clone(), MOST_TERMS)?.promise < PURE * highest_gain;
        if !pure && self.curved_failures < CURVED_FAILURES {
            let mut options = vec![highest];
            let mut seeds = peaks
                .iter()
                .filter(|it| it.cycles() >= SHORT && it.gain > 0.25 * peaks[0].gain)
                .skip(self.curved_failures);
            if let Some(seed) = seeds.next() {
                options.extend(curved_waves(self.gpu, self.dims, &self.residual, seed)?);
            }
            let mut best: Option<(f64, Wave)> = None;
            for mut wave in options {
                let misfit = self.shape(&rows, &mut wave, self.room(), 4)?;
                let cost = self.cost(misfit, wave.terms.len());
                best = best
                    .filter(|best| best.0 <= cost)
                    .or((wave.terms.len() <= self.room() && cost.is_finite())
                        .then_some((cost, wave)));
            }
            // Plane waves take a curved one apart piece by piece, so it is judged at their price.
            if let Some((_, wave)) = best {
                let after = self.without(&self.residual, std::slice::from_ref(&wave))?;
                let gain = total - energy(&after);
                let worth = pace(energy(&after), wave.terms.len()) > plane_pace;
                let floor = Spectrum::of(&after, &self.lattice).floor(&peaks[0].wavenumber);
                if worth
                    && gain > 1.5 * highest_gain
                    && gain > floor * (self.luck() + 8.0 * wave.terms.len() as f64)
                {
                    return Ok(vec![wave]);
                }
            }
            self.curved_failures += 1;
            if self.curved_failures < CURVED_FAILURES && seeds.next().is_some() {
                return self.waves_at(peaks, count);
            }
        }
        if plane_pace * parameters(&planes) as f64 > DOMINANT.ln() {
            return Ok(planes);
        }

        Ok(self.planes(&spectrum.peaks(self.luck() * self.noise(), count, |peak| {
            peak.cycles() >= 1.75 && self.stands_out(&spectrum, peak)
        })))
    }

    /// The plane waves of the peaks that are too high to be side lobes of the first.
    fn planes(&self, peaks: &[Peak]) -> Vec<Wave> {
        peaks
            .iter()
            .take_while(|peak| peak.gain > 0.25 * peaks[0].gain)
            .map(|peak| peak.wave(self.dims))
            .collect()
    }

    /// The Bayesian information criterion, in effect.
    fn cost(&self, misfit: f64, terms: usize) -> f64 {
        let rows = self.sites.len() as f64;
        rows * (misfit + rows * EXACT).ln() + rows.ln() * terms as f64
    }

    /// Alternates between choosing a wave's terms and fitting them. Returns its misfit.
    fn shape(&self, rows: &Rows, wave: &mut Wave, most: usize, rounds: usize) -> Result<f64> {
        let mut misfit = polish(rows, from_mut(wave), 4)?.misfit;
        for _ in 0..rounds {
            let mut changed = wave.clone();
            if !select(rows, &mut changed, most.min(MOST_TERMS))?.changed {
                break;
            }
            let reached = polish(rows, from_mut(&mut changed), 6)?.misfit;
            if wave.terms.len() <= most
                && !(self.cost(reached, changed.terms.len()) < self.cost(misfit, wave.terms.len()))
            {
                break;
            }
            (*wave, misfit) = (changed, reached);
        }
        Ok(misfit)
    }

    /// Chooses each wave's terms anew, and drops the waves that no longer pay. Returns whether the
    /// fit gained much.
    fn revise(&mut self) -> Result<bool> {
        let before = self.total_cost();
        for index in (0..self.waves.len()).rev() {
            let mut wave = self.waves[index].clone();
            let own =
                values(self.gpu, std::slice::from_ref(&wave), self.dims, &places(self.sites))?;
            let alone = minus(&self.residual, &own.iter().map(|value| -value).collect::<Vec<_>>());
            let most = self.room() + wave.terms.len();
            let rows = Rows::new(self.gpu, self.dims, &alone);
            let mut misfit = self.shape(&rows, &mut wave, most, 3)?;
            if wave.radial.is_none()
                && wave.is_warped()
                && wave.terms.len() > 2 * self.dims + 6
                && let Some(mut ring) = best_ring(&rows, &wave, self.sites)?
            {
                span_radii(&mut ring, self.sites);
                let reached = self.shape(&rows, &mut ring, most, 3)?;
                if self.cost(reached, ring.terms.len()) < self.cost(misfit, wave.terms.len()) {
                    (wave, misfit) = (ring, reached);
                }
            }
            if index > 0 && energy(&alone) - misfit < 0.7 * self.luck() * self.noise() {
                self.waves.remove(index);
                self.residual = alone;
            } else {
                self.residual = self.without(&alone, std::slice::from_ref(&wave))?;
                self.waves[index] = wave;
            }
        }
        self.settle()?;
        Ok(self.total_cost() < before - 20.0)
    }
}
