//! A first guess at the cells and steps that a scene needs, from its data and its geometry.
//!
//! The multiwavelet transform of an expression tells how much of it each level of cells would lose.

use super::basis::{ORDER, TwoScale};
use super::scene::{Formula, Physics, Scene};
use crate::math::legendre::{gauss, orthonormal};
use glam::DVec2;
use rayon::prelude::*;
use std::f64::consts::{PI, TAU};

/// Expressions are scanned along this many lines each way, on this many levels of cells.
const LINES: usize = 96;
const SPACE_LEVELS: usize = 7;
const TIME_LEVELS: usize = 11;
/// What a guess may lose of data that the equation smooths.
const ROUGHLY: f64 = 0.3;
/// Geometry alone never asks for more cells than this. Refinement finds what they miss.
const GEOMETRY_CELLS: f64 = 2500.0;

/// A resolution that is likely to be just about enough.
pub struct Guess {
    /// A cell's side.
    pub spacing: f64,
    pub time_step: f64,
    /// Of flow.
    pub speed: f64,
}

pub fn guess(scene: &Scene) -> Guess {
    let (size, tolerance) = (scene.size, scene.tolerance);
    let area = size.element_product();
    let extent = |ring: &Vec<(DVec2, usize)>| {
        let corners = || ring.iter().map(|it| it.0 * size);
        (corners().fold(DVec2::ZERO, DVec2::max) - corners().fold(size, DVec2::min)).max_element()
    };
    let feature = scene.rings.iter().map(extent).fold(size.min_element(), f64::min);
    let plain = (size.min_element() / 3.0).min(area.sqrt() / 5.0);
    let for_geometry = |wanted: f64| wanted.max((area / GEOMETRY_CELLS).sqrt()).min(plain);

    let is_wave = matches!(scene.physics, Physics::Wave { .. });
    let in_space = |formula, time, loss| Spectrum::in_space(scene, formula, time).wavenumber(loss);
    let initial = scene
        .initial
        .iter()
        .map(|it| in_space(it, 0.0, if is_wave { 2.0 * tolerance } else { ROUGHLY }));
    let initial = initial.fold(0.0, f64::max);
    let (mut frequency, mut sources): (f64, f64) = (0.0, 0.0);
    for formula in &scene.source {
        let scans: Vec<_> = scene
            .sample_times(formula)
            .iter()
            .take(3)
            .map(|&it| Spectrum::in_space(scene, formula, it))
            .collect();
        let mut points = scene.open_points(16);
        points.extend(scans.iter().map(|scan| scan.peak.1));
        let history = Spectrum::in_time(scene, formula, &points);
        frequency = frequency.max(history.wavenumber(2.0 * tolerance));
        let at_peak =
            formula.varies_in_time().then(|| Spectrum::in_space(scene, formula, history.peak.1.x));
        sources = sources.max(
            scans
                .into_iter()
                .chain(at_peak)
                .fold(Spectrum::default(), Spectrum::join)
                .wavenumber(ROUGHLY),
        );
    }
    let walls: Vec<_> = scene.rings.iter().flat_map(|ring| scene.wall_points(ring)).collect();
    let mut speed: f64 = 0.0;
    for (boundary, condition) in scene.conditions.iter().enumerate() {
        let own: Vec<DVec2> =
            walls.iter().filter(|it| it.boundary == boundary).map(|it| it.at).collect();
        let some: Vec<DVec2> = own.iter().copied().step_by(own.len() / 15 + 1).collect();
        for formula in condition.data() {
            let history = Spectrum::in_time(scene, formula, &some);
            frequency = frequency.max(history.wavenumber(2.0 * tolerance));
            speed = speed.max(history.peak.0);
        }
    }

    // A quintic's error is 3e-3 at two cells a wavelength, and a step's 1.3e-4 a period at sixteen.
    let phase = (PI * (tolerance / 6e-3).powf(1.0 / 6.0)).min(3.5);
    let steps_a_period = |periods: f64| 16.0 * (4e-4 * periods / tolerance).powf(0.25);
    let for_data = (2.0 * phase / initial.max(sources)).min(for_geometry(feature));
    let (spacing, time_step) = match scene.physics {
        Physics::Wave { speed, damping } => {
            let frequency = frequency.max(speed * initial.max(PI / feature.max(plain)));
            let periods = frequency * scene.end_time.min(4.0 / damping) / TAU;
            (
                for_data.min(phase * speed / frequency),
                TAU / frequency / steps_a_period(periods.max(1.0)),
            )
        }
        Physics::Heat { .. } => (for_data, TAU / frequency / steps_a_period(1.0)),
        Physics::Flow { viscosity, .. } => {
            let layer = (viscosity * feature / speed).sqrt();
            let spacing = for_data.min(for_geometry((feature / 2.0).min(phase * 1.3 * layer)));
            (spacing, tolerance.cbrt() / frequency)
        }
    };
    Guess { spacing, time_step, speed }
}

/// How an expression's square is spread over the levels.
#[derive(Default)]
struct Spectrum {
    /// Each level's cell length and the energy of its wavelets, in any order.
    details: Vec<(f64, f64)>,
    energy: f64,
    /// The greatest magnitude and where it lies, or when, as `x`.
    peak: (f64, DVec2),
}

impl Spectrum {
    fn in_space(scene: &Scene, formula: &Formula, time: f64) -> Self {
        if formula.expression.constant().is_some() {
            return Self::default();
        }
        let scan = |line: usize| {
            let (axis, mut start) = (line % 2, DVec2::ZERO);
            start[1 - axis] = ((line / 2) as f64 + 0.47) / LINES as f64 * scene.size[1 - axis];
            let edges = scene.rings.iter().flat_map(|ring| scene.edges(ring));
            let crossing = |(a, b, _): (DVec2, DVec2, _)| {
                let [from, to] = [a, b].map(|end| (end - start)[1 - axis]);
                ((from > 0.0) != (to > 0.0)).then(|| a.lerp(b, from / (from - to))[axis])
            };
            let mut crossings: Vec<f64> = edges.filter_map(crossing).collect();
            crossings.sort_by(f64::total_cmp);
            Self::along(scene.size[axis], SPACE_LEVELS, |distance| {
                let point = start + distance * DVec2::AXES[axis];
                let open = crossings.partition_point(|&it| it < distance) % 2 == 1;
                (if open { formula.at(point, time) } else { f64::NAN }, point)
            })
        };
        (0..2 * LINES)
            .into_par_iter()
            .map(scan)
            .collect::<Vec<_>>()
            .into_iter()
            .fold(Self::default(), Self::join)
    }

    fn in_time(scene: &Scene, formula: &Formula, points: &[DVec2]) -> Self {
        let levels = if formula.varies_in_time() { TIME_LEVELS } else { 0 };
        let scan = |&point: &DVec2| {
            Self::along(scene.end_time, levels, |time| {
                (formula.at(point, time), DVec2::splat(time))
            })
        };
        points
            .par_iter()
            .map(scan)
            .collect::<Vec<_>>()
            .into_iter()
            .fold(Self::default(), Self::join)
    }

    /// The transform of values along a line. Wavelets that touch a NaN are left out.
    fn along(length: f64, levels: usize, sample: impl Fn(f64) -> (f64, DVec2)) -> Self {
        let (mut spectrum, mut side) = (Self::default(), length / f64::from(1 << levels));
        let square = |numbers: &[f64; ORDER]| {
            Some(numbers.iter().map(|it| it * it).sum::<f64>()).filter(|it| it.is_finite())
        };
        let tests: Vec<_> = gauss(ORDER)
            .iter()
            .map(|&(s, weight)| (s, orthonormal::<ORDER>(s).map(|it| it * weight)))
            .collect();
        let mut cells = vec![[0.0; ORDER]; 1 << levels];
        for (index, cell) in cells.iter_mut().enumerate() {
            for (s, tests) in &tests {
                let (value, place) = sample((index as f64 + s) * side);
                cell.iter_mut()
                    .zip(tests)
                    .for_each(|(sum, test)| *sum += value * test * side.sqrt());
                if value.abs() > spectrum.peak.0 {
                    spectrum.peak = (value.abs(), place);
                }
            }
        }
        spectrum.energy = cells.iter().filter_map(square).sum();
        while cells.len() > 1 {
            let split: Vec<_> =
                cells.as_chunks().0.iter().map(|&[a, b]| TwoScale::get().split(a, b)).collect();
            side *= 2.0;
            spectrum
                .details
                .push((side, split.iter().filter_map(|[_, details]| square(details)).sum()));
            cells = split.into_iter().map(|[whole, _]| whole).collect();
        }
        spectrum
    }

    fn join(mut self, other: Self) -> Self {
        self.details.extend(other.details);
        let peak = if other.peak.0 > self.peak.0 { other.peak } else { self.peak };
        Self { details: self.details, energy: self.energy + other.energy, peak }
    }

    /// That of the sine which piecewise cubics would lose as much of, on the finest level that loses
    /// more than this share.
    fn wavenumber(&self, loss: f64) -> f64 {
        let mut details = self.details.clone();
        details.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut lost = 0.0;
        for level in details.chunk_by(|a, b| a.0 == b.0) {
            let before = lost;
            lost += level.iter().map(|it| it.1).sum::<f64>() / self.energy;
            if lost > loss * loss {
                // Between this level and the next finer one, the loss falls as a power.
                let finer = f64::max(before, lost / 256.0).min(loss * loss);
                let side =
                    level[0].0 * 0.5_f64.powf((lost / (loss * loss)).ln() / (lost / finer).ln());
                return (5040.0 * loss).powf(0.25) / side;
            }
        }
        0.0
    }
}
