//! A first guess at the cells and steps that a scene needs, from its data and its geometry.

use super::spectrum::Spectrum;
use crate::stepper::geometry::Ring;
use crate::stepper::scene::{Formula, Physics, Scene};
use glam::DVec2;
use std::f64::consts::{PI, TAU};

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

/// How fast some data vary in space and in time, and how large they get.
#[derive(Clone, Copy, Default)]
struct Demand {
    wavenumber: f64,
    frequency: f64,
    peak: f64,
}

pub fn guess(scene: &Scene) -> Guess {
    let Scene { size, tolerance, end_time, .. } = *scene;
    let extent = |ring: &Ring| {
        let corners = || ring.iter().map(|it| it.0 * size);
        (corners().fold(DVec2::ZERO, DVec2::max) - corners().fold(size, DVec2::min)).max_element()
    };
    let feature = scene.rings.iter().map(extent).fold(size.min_element(), f64::min);
    let plain = (size.min_element() / 3.0).min(size.element_product().sqrt() / 5.0);
    let finest = (size.element_product() / GEOMETRY_CELLS).sqrt();
    let for_geometry = |wanted: f64| wanted.max(finest).min(plain);

    // A wave keeps all that it starts with.
    let loss =
        if matches!(scene.physics, Physics::Wave { .. }) { 2.0 * tolerance } else { ROUGHLY };
    let initial =
        scene.initial.iter().map(|it| Spectrum::in_space(scene, it, 0.0).wavenumber(loss));
    let (initial, walls) = (initial.fold(0.0, f64::max), Demand::of_walls(scene));
    let Demand { wavenumber, frequency, .. } = walls.join(Demand::of_source(scene));

    // The wavenumber times the spacing. A quintic's error is 3e-3 at two cells a wavelength, and
    // a step's is 1.3e-4 a period at sixteen.
    let phase = (PI * (tolerance / 6e-3).powf(1.0 / 6.0)).min(3.5);
    let period_step = |frequency: f64, periods: f64| {
        TAU / frequency / 16.0 / (4e-4 * periods / tolerance).powf(0.25)
    };
    let for_data = (2.0 * phase / initial.max(wavenumber)).min(for_geometry(feature));
    let (spacing, time_step) = match scene.physics {
        Physics::Wave { speed, damping } => {
            let frequency = frequency.max(speed * initial.max(PI / feature.max(plain)));
            let periods = frequency * end_time.min(4.0 / damping) / TAU;
            (for_data.min(phase * speed / frequency), period_step(frequency, periods.max(1.0)))
        }
        Physics::Heat { .. } => (for_data, period_step(frequency, 1.0)),
        Physics::Flow { viscosity, .. } => {
            let boundary_layer = (viscosity * feature / walls.peak).sqrt();
            let wanted = (feature / 2.0).min(1.3 * phase * boundary_layer);
            (for_data.min(for_geometry(wanted)), tolerance.cbrt() / frequency)
        }
    };
    Guess { spacing, time_step, speed: walls.peak }
}

/// Up to a fifth more cells, if that puts more corners on their edges. It halves a corner's error.
pub fn aligned(scene: &Scene, cells: [usize; 2]) -> [usize; 2] {
    let corners = scene.corners();
    [0, 1].map(|axis| {
        let off_edges = |&count: &usize| {
            let places = corners.iter().map(|corner| corner[axis] * count as f64);
            places.filter(|place| (place - place.round()).abs() > 1e-3).count()
        };
        (cells[axis]..)
            .take((cells[axis] / 5 + 2).min(50))
            .min_by_key(off_edges)
            .unwrap_or(cells[axis])
    })
}

impl Demand {
    fn of_source(scene: &Scene) -> Self {
        let of = |formula| {
            Self::of(scene, formula, scene.open_points(16), &|time| {
                Spectrum::in_space(scene, formula, time)
            })
        };
        scene.source.iter().map(of).fold(Self::default(), Self::join)
    }

    fn of_walls(scene: &Scene) -> Self {
        let mut walls: Vec<_> =
            scene.rings.iter().flat_map(|ring| scene.wall_points(ring)).collect();
        walls.sort_by_key(|point| point.boundary);
        let mut demand = Self::default();
        for own in walls.chunk_by(|a, b| a.boundary == b.boundary) {
            let some: Vec<DVec2> = own.iter().map(|it| it.at).step_by(own.len() / 7 + 1).collect();
            for formula in scene.conditions[own[0].boundary].data() {
                demand = demand.join(Self::of(scene, formula, some.clone(), &|time| {
                    Spectrum::on_wall(own, formula, time)
                }));
            }
        }
        demand
    }

    /// Scans space at a few times, then time at `points` and the peaks, then space at its peak.
    fn of(
        scene: &Scene,
        formula: &Formula,
        mut points: Vec<DVec2>,
        scan: &dyn Fn(f64) -> Spectrum,
    ) -> Self {
        let mut scans: Vec<_> = scene.sample_times(formula).into_iter().take(3).map(scan).collect();
        points.extend(scans.iter().filter(|it| it.peak.0 > 0.0).map(|it| it.peak.1));
        let history = Spectrum::in_time(scene, formula, &points);
        scans.extend(formula.varies_in_time().then(|| scan(history.peak.1.x)));
        Self {
            wavenumber: scans
                .into_iter()
                .fold(Spectrum::default(), Spectrum::join)
                .wavenumber(ROUGHLY),
            frequency: history.wavenumber(2.0 * scene.tolerance),
            peak: history.peak.0,
        }
    }

    fn join(self, other: Self) -> Self {
        Self {
            wavenumber: self.wavenumber.max(other.wavenumber),
            frequency: self.frequency.max(other.frequency),
            peak: self.peak.max(other.peak),
        }
    }
}
