//! Finding a warped wave. Far from a plane wave the loss has many minima, so the wave is fitted
//! where it is nearly plane and followed outward through ever larger windows.

use super::device::Rows;
use super::refine::polish;
use super::spectrum::Peak;
use super::wave::{Key, Role, Wave};
use crate::Result;
use crate::cascade::site::{Point, Site, squared};
use crate::gpu::Gpu;
use nalgebra::{Complex, DMatrix, DVector};
use rayon::prelude::*;

/// How much wider each window is than the last.
const GROWTH: f64 = 1.25;
const LONGEST_STEP: f64 = 0.15;
/// The most samples that a window is fitted to.
const WINDOW_ROWS: usize = 2500;

/// The samples that a ring is scanned for in.
const SCANNED_ROWS: usize = 800;

/// A ball whose weight falls smoothly to zero at its rim.
#[derive(Clone, Copy, Debug)]
struct Window {
    centre: Point,
    radius: f64,
}

impl Window {
    fn weight(&self, at: &Point) -> f64 {
        (1.0 - (squared(at, &self.centre) / self.radius.powi(2)).powi(2)).max(0.0)
    }

    fn rows(&self, sites: &[Site]) -> Vec<Site> {
        let weighted = sites
            .iter()
            .map(|site| Site { weight: site.weight * self.weight(&site.at) as f32, ..*site });
        weighted.filter(|site| site.weight > 0.0).take(WINDOW_ROWS).collect()
    }
}

/// Waves with curved fronts that pass through a peak's wavenumber: a chirp, one with a supple
/// phase, and rings. The sites are in a random order.
pub fn curved_waves(gpu: &Gpu, dims: usize, sites: &[Site], peak: &Peak) -> Result<Vec<Wave>> {
    let (mut window, mut wave) = seed(dims, sites, peak);
    wave.widen(Key::up_to(Role::Phase, dims, 2));
    let first = window.rows(sites);
    polish(&Rows::new(gpu, dims, &first), std::slice::from_mut(&mut wave), 5)?;
    window.radius *= GROWTH;
    let second = Rows::new(gpu, dims, &window.rows(sites));
    polish(&second, std::slice::from_mut(&mut wave), 5)?;

    let ring = best_ring(&second, &wave, &first)?;
    let mut supple = wave.clone();
    supple.widen(Key::up_to(Role::Phase, dims, [10, 6, 4, 3][dims - 1]));
    supple.widen(Key::up_to(Role::Amplitude, dims, 1));
    let mut waves = Vec::from_iter([wave, supple].into_iter().chain(ring));
    let farthest =
        sites.iter().map(|site| squared(&site.at, &window.centre)).fold(0.0, f64::max).sqrt();
    let mut windows = Vec::new();
    while window.radius < farthest {
        window.radius = (window.radius * GROWTH).min(window.radius + LONGEST_STEP);
        windows.push(window);
    }
    let rows: Vec<Rows> =
        windows.par_iter().map(|it| Rows::new(gpu, dims, &it.rows(sites))).collect();
    let follow = |wave: &mut Wave| {
        rows.iter().try_for_each(|rows| polish(rows, std::slice::from_mut(wave), 3).map(drop))
    };
    waves.par_iter_mut().try_for_each(follow)?;
    waves.extend(scanned_ring(dims, sites, peak));
    waves.iter_mut().for_each(|wave| span_radii(wave, sites));
    Ok(waves)
}

/// The ring that fits the rows best, of those that match a wave's phase at some sites.
pub fn best_ring(rows: &Rows, wave: &Wave, sites: &[Site]) -> Result<Option<Wave>> {
    let mut best: Option<(Wave, f64)> = None;
    let times = (0..rows.dims).map(Some).chain([None]);
    for mut ring in times.filter_map(|time| ring_like(wave, rows.dims, time, sites)) {
        let misfit = polish(rows, std::slice::from_mut(&mut ring), 5)?.misfit;
        best = best.filter(|best| best.1 <= misfit).or(Some((ring, misfit)));
    }
    Ok(best.map(|best| best.0))
}

/// The circular wave of a peak's length that explains the most, among centres on a grid. Where
/// rings cross, no window holds one alone. It may travel along a third axis.
fn scanned_ring(dims: usize, sites: &[Site], peak: &Peak) -> Option<Wave> {
    let sites = &sites[..sites.len().min(SCANNED_ROWS)];
    let planes: &[[usize; 3]] = match dims {
        2 => &[[0, 1, 2]],
        3 => &[[0, 1, 2], [0, 2, 1], [1, 2, 0]],
        _ => &[],
    };
    let best_in = |&[a, b, time]: &[usize; 3]| {
        let scale = peak.wavenumber[a].hypot(peak.wavenumber[b]);
        let speeds =
            if dims == 3 { vec![peak.wavenumber[time], -peak.wavenumber[time]] } else { vec![0.0] };
        let side = ((2.0 * scale) as usize).clamp(8, 80);
        let scan = |index: usize| {
            let centre = [index % side, index / side % side]
                .map(|it| 3.0 * (it as f64 + 0.5) / side as f64 - 1.5);
            let speed = speeds[index / (side * side)];
            let turned = |site: &Site| {
                let phase = scale
                    * ((site.at[a] - centre[0]).powi(2) + (site.at[b] - centre[1]).powi(2)).sqrt()
                    + speed * site.at[time];
                Complex::from_polar(site.weight * site.value, -phase as f32)
            };
            (sites.iter().map(turned).sum::<Complex<f32>>(), centre, speed, index)
        };
        let all = (0..side * side * speeds.len()).into_par_iter().map(scan);
        let (sum, centre, speed, _) =
            all.max_by(|p, q| p.0.norm_sqr().total_cmp(&q.0.norm_sqr()).then(p.3.cmp(&q.3)))?;
        let amplitude = 2.0 * sum.norm() / sites.iter().map(|site| site.weight).sum::<f32>();
        let mut terms = vec![
            (Role::Amplitude.constant(), amplitude.into()),
            (Role::Phase.constant(), sum.arg().into()),
        ];
        terms.extend((dims == 3).then_some((Role::Phase.along(time), speed)));
        for (axis, at) in [a, b].into_iter().zip(centre) {
            terms.extend([(Role::Centre.along(axis), at), (Role::Scale.along(axis), scale)]);
        }
        Some(Wave { terms, radial: Some([0.0, 1.0]) })
    };
    planes.iter().filter_map(best_in).max_by(|p, q| p.terms[0].1.total_cmp(&q.terms[0].1))
}

/// The window in which the peak's plane wave explains the most, and that wave.
fn seed(dims: usize, sites: &[Site], peak: &Peak) -> (Window, Wave) {
    let sites = &sites[..sites.len().min(4000)];
    let turned = |site: &Site| {
        let phase: f64 = site.at.iter().zip(&peak.wavenumber).map(|(x, k)| x * k).sum();
        Complex::from_polar(f64::from(site.weight * site.value), -phase)
    };
    let turned: Vec<Complex<f64>> = sites.iter().map(turned).collect();
    let length = squared(&peak.wavenumber, &[0.0; 4]).sqrt().recip();
    let least = (20.0 * dims as f64 / sites.len() as f64)
        .powf(1.0 / dims as f64)
        .max(2.5 * length)
        .min(0.7);
    let mut best = (0.0, Window { centre: sites[0].at, radius: least }, Complex::new(0.0, 0.0));
    for (centre, radius) in
        sites.iter().take(60).flat_map(|site| [1.0, 1.5, 2.25].map(|it| (site.at, it * least)))
    {
        let (window, mut sum, mut weight) =
            (Window { centre, radius }, Complex::new(0.0, 0.0), 0.0);
        for (site, turned) in sites.iter().zip(&turned) {
            let share = window.weight(&site.at);
            (sum, weight) = (sum + turned * share, weight + share * f64::from(site.weight));
        }
        // Between the gain, which favours wide windows, and the amplitude, which favours narrow.
        let score = sum.norm_sqr() / weight.powf(1.5);
        if score > best.0 {
            best = (score, window, sum * (2.0 / weight));
        }
    }
    (best.1, Wave::plane(dims, peak.wavenumber, best.2.norm(), best.2.arg()))
}

/// The ring that matches a wave's phase at some sites, if any does. It may travel along `time`.
///
/// For the radius r = phase + offset - speed t, each other axis has r dr/dx = scale^2 (x - centre),
/// which is linear in the offset, `scale^2` and `scale^2 centre`.
fn ring_like(wave: &Wave, dims: usize, time: Option<usize>, sites: &[Site]) -> Option<Wave> {
    let sites = &sites[..sites.len().min(100)];
    let axes: Vec<usize> = (0..dims).filter(|&axis| Some(axis) != time).collect();
    let phases: Vec<(f64, Point)> = sites.iter().map(|site| wave.phase(&site.at)).collect();
    let speed = time
        .map_or(0.0, |axis| phases.iter().map(|it| it.1[axis]).sum::<f64>() / sites.len() as f64);
    let spatial = |row: usize| phases[row].0 - time.map_or(0.0, |axis| speed * sites[row].at[axis]);
    // Curvature alone does not tell the scales apart, so they start equal.
    let (count, unknowns) = (sites.len() * axes.len(), 2 + axes.len());
    let design = DMatrix::from_fn(count, unknowns, |entry, unknown| {
        let (row, which) = (entry / axes.len(), entry % axes.len());
        match unknown {
            0 => -phases[row].1[axes[which]],
            1 => sites[row].at[axes[which]],
            _ => -f64::from(unknown == 2 + which),
        }
    });
    let targets = DVector::from_fn(count, |entry, _| {
        spatial(entry / axes.len()) * phases[entry / axes.len()].1[axes[entry % axes.len()]]
    });
    let solution = design.tr_mul(&design).cholesky()?.solve(&design.tr_mul(&targets));
    let (offset, squared_scale) = (solution[0], solution[1]);
    if axes.len() < 2 || squared_scale <= 0.0 {
        return None;
    }
    // The cosine is even, so a phase that falls outward is turned round.
    let sign = (spatial(0) + offset).signum();
    let mut terms = vec![
        (Role::Amplitude.constant(), wave.get(Role::Amplitude.constant())),
        (Role::Phase.constant(), 0.0),
    ];
    terms.extend(time.map(|axis| (Role::Phase.along(axis), sign * speed)));
    for (which, &axis) in axes.iter().enumerate() {
        terms.extend([
            (Role::Centre.along(axis), solution[2 + which] / squared_scale),
            (Role::Scale.along(axis), squared_scale.sqrt()),
        ]);
    }
    let mut ring = Wave { terms, radial: Some([0.0, 1.0]) };
    let lags =
        sites.iter().zip(&phases).map(|(site, phase)| sign * phase.0 - ring.phase(&site.at).0);
    ring.terms[1].1 = lags.sum::<f64>() / sites.len() as f64;
    Some(ring)
}

/// Sets a ring's radial variable to span the sites.
pub fn span_radii(wave: &mut Wave, sites: &[Site]) {
    let mut ring = wave.clone();
    ring.terms.retain(|term| term.0.role >= Role::Centre);
    if let Some(radial) = &mut wave.radial {
        let logs = sites.iter().take(1000).map(|site| ring.phase(&site.at).0.ln_1p());
        let (low, high) =
            logs.fold((f64::MAX, 0.0f64), |(low, high), it| (low.min(it), high.max(it)));
        // A centre among the samples has radii down to zero.
        let low = if low < high / 2.0 { 0.0 } else { low };
        let scale = 2.0 / (high - low).max(1e-3);
        *radial = [-1.0 - scale * low, scale];
    }
}
