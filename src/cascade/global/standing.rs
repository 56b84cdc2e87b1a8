//! The waves found so far, what they leave of the samples, and ways to improve them.

use super::device::Rows;
use super::grow::{best_ring, span_radii};
use super::refine::{EXACT, noise_of, polish, select};
use super::spectrum::{Lattice, Peak, Spectrum};
use super::values;
use super::wave::{Role, Wave, parameters};
use crate::Result;
use crate::cascade::site::{Site, energy, minus, places};
use crate::cascade::tree::Neighbours;
use crate::gpu::Gpu;
use std::f64::consts::PI;
use std::slice::{from_mut, from_ref};

/// The most terms of one wave.
pub const MOST_TERMS: usize = 80;
/// The pairs of neighbours that roughness is measured on.
const PAIRS: usize = 3000;
/// A residual whose variance is this many times its roughness is far from white noise.
const COLOURED: f64 = 3.0;
/// Under this many times, it may well be white noise.
const WHITE: f64 = 1.15;
/// A clear wave gains this many times as much as the highest peak of noise.
const CLEAR: f64 = 30.0;
/// The fall in cost that makes another revision worth trying.
const NOTABLE: f64 = 20.0;

/// The samples that waves are looked for in.
pub struct Ground<'a> {
    /// In a random order.
    pub sites: &'a [Site],
    pub rows: Rows<'a>,
    pub lattice: Lattice,
    /// The most parameters in all.
    pub most: usize,
    /// The nearest neighbours of the first few sites.
    nearest: Vec<usize>,
}

impl<'a> Ground<'a> {
    pub fn new(gpu: &'a Gpu, dims: usize, sites: &'a [Site], most: usize) -> Self {
        let neighbours = Neighbours::among(sites, |at| *at);
        let nearest =
            |(row, site): (usize, &Site)| neighbours.of(row, site.at, 1).pop().unwrap_or(row);
        let nearest = sites.iter().enumerate().take(PAIRS).map(nearest).collect();
        Self {
            sites,
            rows: Rows::new(gpu, dims, sites),
            lattice: Lattice::for_sites(sites, dims),
            most,
            nearest,
        }
    }

    /// What the highest peak of pure noise gains, in units of its variance, with a margin.
    pub fn luck(&self) -> f64 {
        2.0 * self.lattice.distinct_waves().ln() + 6.0
    }

    /// The same for one peak, but higher for a short wave: a false one would ruin the derivatives.
    pub fn bar(&self, peak: &Peak) -> f64 {
        let longer_waves: f64 = peak.wavenumber.iter().map(|k| 1.0 + k.abs() / PI).product();
        self.luck().max(4.0 * longer_waves.ln() + 10.0)
    }

    /// The Bayesian information criterion.
    pub fn cost(&self, misfit: f64, terms: usize) -> f64 {
        let rows = self.sites.len() as f64;
        rows * (misfit + rows * EXACT).ln() + rows.ln() * terms as f64
    }

    /// The same places with other values, on the device.
    pub fn rows_of(&self, sites: &[Site]) -> Rows<'a> {
        Rows::new(self.rows.gpu, self.rows.dims, sites)
    }

    pub fn without(&self, sites: &[Site], waves: &[Wave]) -> Result<Vec<Site>> {
        Ok(minus(sites, &values(self.rows.gpu, waves, self.rows.dims, &places(sites))?))
    }

    /// Alternates between choosing a wave's terms and fitting them. Returns its misfit.
    pub fn shape(&self, rows: &Rows, wave: &mut Wave, most: usize, rounds: usize) -> Result<f64> {
        let mut misfit = polish(rows, from_mut(wave), 4)?.misfit;
        for _ in 0..rounds {
            let mut changed = wave.clone();
            if !select(rows, &mut changed, most.min(MOST_TERMS))?.changed {
                break;
            }
            let reached = polish(rows, from_mut(&mut changed), 6)?.misfit;
            let cheaper =
                self.cost(reached, changed.terms.len()) < self.cost(misfit, wave.terms.len());
            if wave.terms.len() <= most && !cheaper {
                break;
            }
            (*wave, misfit) = (changed, reached);
        }
        Ok(misfit)
    }
}

#[derive(Clone)]
pub struct Standing<'a> {
    pub ground: &'a Ground<'a>,
    /// The trend, then the waves.
    pub waves: Vec<Wave>,
    pub residual: Vec<Site>,
}

impl<'a> Standing<'a> {
    /// Fits the waves together.
    pub fn settled(ground: &'a Ground, mut waves: Vec<Wave>) -> Result<Self> {
        polish(&ground.rows, &mut waves, 6)?;
        Ok(Self { ground, residual: ground.without(ground.sites, &waves)?, waves })
    }

    pub fn noise(&self) -> f64 {
        noise_of(energy(&self.residual), self.residual.len(), parameters(&self.waves))
    }

    /// Half the mean squared step between neighbours' residuals: about the error of interpolation.
    pub fn roughness(&self) -> f64 {
        let step = |(own, &other): (&Site, &usize)| {
            let other = &self.residual[other];
            let variance = own.weight.recip() + other.weight.recip();
            f64::from((own.value - other.value).powi(2) / variance)
        };
        let steps: f64 = self.residual.iter().zip(&self.ground.nearest).map(step).sum();
        (steps / self.ground.nearest.len() as f64).max(EXACT)
    }

    pub fn is_coloured(&self) -> bool {
        self.noise() > COLOURED * self.roughness()
    }

    /// Whether the waves leave only noise, and each stands far above it. Waves that merely piece
    /// together some other field taper down to the noise.
    pub fn is_clear(&self) -> bool {
        let (noise, sites) = (self.noise(), self.ground.sites);
        let weight: f64 = sites.iter().map(|site| f64::from(site.weight)).sum();
        let gain = |wave: &Wave| wave.get(Role::Amplitude.constant()).powi(2) * weight / 2.0;
        noise < WHITE * self.roughness()
            && self.waves[1..].iter().all(|it| gain(it) > CLEAR * self.ground.luck() * noise)
    }

    pub fn cost(&self) -> f64 {
        self.ground.cost(energy(&self.residual), parameters(&self.waves))
    }

    /// The parameters that are left to spend.
    pub fn room(&self) -> usize {
        self.ground.most.saturating_sub(parameters(&self.waves))
    }

    pub fn spectrum(&self) -> Spectrum<'a> {
        Spectrum::of(&self.residual, &self.ground.lattice)
    }

    /// Chooses each wave's terms anew, and drops the waves that no longer pay. Returns whether the
    /// fit gained much.
    pub fn revise(&mut self) -> Result<bool> {
        let (ground, before) = (self.ground, self.cost());
        for index in (0..self.waves.len()).rev() {
            let mut opposite = self.waves[index].clone();
            opposite
                .terms
                .iter_mut()
                .filter(|it| it.0.role == Role::Amplitude)
                .for_each(|it| it.1 = -it.1);
            let alone = ground.without(&self.residual, &[opposite])?;
            let (wave, misfit) = self.reshaped(self.waves[index].clone(), &alone)?;
            if index > 0 && energy(&alone) - misfit < 0.7 * ground.luck() * self.noise() {
                self.waves.remove(index);
                self.residual = alone;
            } else {
                self.residual = ground.without(&alone, from_ref(&wave))?;
                self.waves[index] = wave;
            }
        }
        *self = Self::settled(ground, std::mem::take(&mut self.waves))?;
        Ok(self.cost() < before - NOTABLE)
    }

    /// A wave's best form on what the others leave, and its misfit. An intricate one may be a ring.
    fn reshaped(&self, mut wave: Wave, alone: &[Site]) -> Result<(Wave, f64)> {
        let (ground, most) = (self.ground, self.room() + wave.terms.len());
        let rows = ground.rows_of(alone);
        let misfit = ground.shape(&rows, &mut wave, most, 3)?;
        let intricate =
            wave.radial.is_none() && wave.is_warped() && wave.terms.len() > 2 * rows.dims + 6;
        if intricate && let Some(mut ring) = best_ring(&rows, &wave, ground.sites)? {
            span_radii(&mut ring, ground.sites);
            let reached = ground.shape(&rows, &mut ring, most, 3)?;
            if ground.cost(reached, ring.terms.len()) < ground.cost(misfit, wave.terms.len()) {
                return Ok((ring, reached));
            }
        }
        Ok((wave, misfit))
    }
}
