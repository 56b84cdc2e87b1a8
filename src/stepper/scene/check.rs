//! Refuses a scene that is well written but cannot work.

use super::{Formula, SIDE_NAMES, Scene};
use crate::error::{Result, refuse};
use crate::stepper::geometry::{self, Ring, SIDES};
use glam::DVec2;

/// The largest value that f32 can still square.
const MAX_VALUE: f64 = 1e18;

pub(super) fn check(scene: &Scene) -> Result<()> {
    check_open(scene)?;
    for mover in &scene.movers {
        for formula in mover.formulas() {
            check_finite(formula, [DVec2::ZERO].into_iter(), &scene.sample_times(formula))?;
        }
    }
    let still = scene.without_movers();
    for (&probe, number) in scene.probes.iter().zip(1..) {
        check_probe(&still, probe, number)?;
    }
    let inside = scene.open_points(256);
    for formula in &scene.initial {
        check_finite(formula, inside.iter().copied(), &[0.0])?;
    }
    for formula in &scene.source {
        check_finite(formula, inside.iter().copied(), &scene.sample_times(formula))?;
    }
    for ring in &scene.rings {
        let points = scene.wall_points(ring);
        for (boundary, condition) in scene.conditions.iter().enumerate() {
            let own =
                points.iter().filter(|point| point.boundary == boundary).map(|point| point.at);
            for formula in condition.data() {
                check_finite(formula, own.clone(), &scene.sample_times(formula))?;
            }
        }
    }
    check_outlets(scene)
}

pub(super) fn check_open(scene: &Scene) -> Result<()> {
    if scene.rings.is_empty() {
        refuse!("obstacle: the solids cover the whole domain; shrink them, or check `outside`");
    }
    Ok(())
}

pub(super) fn check_outlets(scene: &Scene) -> Result<()> {
    let mut closed =
        scene.rings.iter().filter(|it| scene.physics.is_flow() && !scene.has_outlet(it));
    closed.try_for_each(|ring| check_balance(scene, ring))
}

fn check_probe(scene: &Scene, probe: DVec2, number: usize) -> Result<()> {
    let edges = scene.rings.iter().flat_map(|ring| scene.edges(ring));
    let away = edges.map(|(a, b, boundary)| (geometry::distance(probe, a, b), boundary));
    let (distance, nearest) = away.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    if distance > scene.slack() && !scene.is_open_at(probe) {
        let place = match probe.cmpge(DVec2::ZERO).all() && probe.cmple(scene.size).all() {
            true => format!("inside an obstacle, behind {}", boundary_name(nearest)),
            false => "outside the domain".into(),
        };
        refuse!("output.probes[{number}]: the probe at {probe} is {place}; move it into the open");
    }
    Ok(())
}

fn check_finite(
    formula: &Formula,
    points: impl Iterator<Item = DVec2>,
    times: &[f64],
) -> Result<()> {
    for point in points {
        for &time in times {
            let value = formula.at(point, time);
            if value.is_nan() || value.abs() > MAX_VALUE {
                refuse!(
                    "{}: it is {value:.3e} at x = {:.4}, y = {:.4}, t = {time:.4}; keep it finite \
                     and below {MAX_VALUE:e}",
                    formula.key,
                    point.x,
                    point.y
                );
            }
        }
    }
    Ok(())
}

/// A stream function can carry no net flow through a closed border.
fn check_balance(scene: &Scene, ring: &Ring) -> Result<()> {
    if let Some((time, boundary)) = scene.net_flow(ring) {
        let anywhere = scene.rings.iter().any(|ring| scene.has_outlet(ring));
        let remedy = match anywhere {
            true => "no open boundary joins it; clear the way to one, or balance the velocities",
            false => "the scene has no outlet; make a side \"open\", or balance the velocities",
        };
        refuse!(
            "{}: at t = {time:.4} this inlet gives a net flow, and {remedy}",
            boundary_name(boundary)
        );
    }
    Ok(())
}

pub fn boundary_name(boundary: usize) -> String {
    match SIDE_NAMES.get(boundary) {
        Some(side) => format!("boundary.{side}"),
        None => format!("obstacle[{}]", boundary + 1 - SIDES),
    }
}
