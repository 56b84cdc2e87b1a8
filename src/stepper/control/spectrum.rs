//! The multiwavelet transform of an expression, which tells what each level of cells would lose of it.

use crate::math::legendre::{gauss, orthonormal};
use crate::stepper::basis::{ORDER, TwoScale};
use crate::stepper::scene::{Formula, Scene, WallPoint};
use glam::DVec2;
use rayon::prelude::*;

/// Expressions are scanned along this many lines each way, on this many levels of cells.
const LINES: usize = 96;
const SPACE_LEVELS: usize = 7;
const TIME_LEVELS: usize = 11;

/// How an expression's square is spread over the levels.
#[derive(Default)]
pub struct Spectrum {
    /// Each level's cell length and the energy of its wavelets, in any order.
    details: Vec<(f64, f64)>,
    energy: f64,
    /// The greatest magnitude and where it lies, or when, as `x`.
    pub peak: (f64, DVec2),
}

impl Spectrum {
    pub fn in_space(scene: &Scene, formula: &Formula, time: f64) -> Self {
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

    /// Along the points of a boundary, taken as evenly spaced.
    pub fn on_wall(points: &[WallPoint], formula: &Formula, time: f64) -> Self {
        let length: f64 = points.iter().map(|point| point.normal.length()).sum();
        Self::along(length, SPACE_LEVELS + 1, |distance| {
            let at = points[(distance / length * points.len() as f64) as usize].at;
            (formula.at(at, time), at)
        })
    }

    pub fn in_time(scene: &Scene, formula: &Formula, points: &[DVec2]) -> Self {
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

    pub fn join(mut self, other: Self) -> Self {
        self.details.extend(other.details);
        let peak = if other.peak.0 > self.peak.0 { other.peak } else { self.peak };
        Self { details: self.details, energy: self.energy + other.energy, peak }
    }

    /// That of the sine which piecewise cubics would lose as much of, on the finest level that loses
    /// more than this share.
    pub fn wavenumber(&self, loss: f64) -> f64 {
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
