//! An element's matrices for heat and waves.

use crate::stepper::basis::{FUNCTIONS, Square};
use crate::stepper::forms::{Constraint, Cut, Root, Trace, WallPoint, WallRule, nitsche};
use crate::stepper::geometry::SIDES;
use crate::stepper::scene::{Condition, Scene};
use nalgebra::DMatrix;

/// The gap between obstacles and open sides that counts as free space, in sides of the domain.
const CLEARANCE: f64 = 0.1;

/// Whether open sides take Engquist and Majda's second-order condition, rather than Sommerfeld's.
///
/// At 45 degrees it reflects 3% instead of 17%. But it feeds a wave that is trapped beside it, so it
/// is kept to empty domains and to obstacles in free space.
pub fn absorbs_obliquely(scene: &Scene) -> bool {
    let open = scene.conditions[..SIDES].iter().filter(|it| matches!(it, Condition::Open)).count();
    let mut solid = scene.rings.iter().flatten().filter(|(_, boundary)| *boundary >= SIDES);
    open > 0
        && solid.all(|(at, _)| open == SIDES && (*at - 0.5).abs().max_element() <= 0.5 - CLEARANCE)
}

fn is_open_side(wall: &WallRule) -> bool {
    matches!(wall.condition, Condition::Open) && wall.wall.boundary < SIDES
}

/// That condition's term in the integral of `u`: the squared slope along the side.
pub fn along_open_sides(cut: &Cut) -> Option<Root> {
    let slope = |point: &WallPoint| {
        Constraint::homogeneous(point.weight, cut.along(point.at, [0, 0], point.normal.perp()))
    };
    let points = cut.walls.iter().filter(|wall| is_open_side(wall)).flat_map(|wall| &wall.points);
    let constraints: Vec<_> = points.map(slope).collect();
    (!constraints.is_empty()).then(|| Root::constrained(&Square::zeros(), &constraints, 0, 0))
}

/// Minus the Laplacian, with the given values and the cooling.
///
/// If open sides absorb `obliquely`, it has the term of Bamberger, Joly and Roberts where two meet.
pub fn stiffness(cut: &Cut, unit: f64, obliquely: bool) -> Root {
    let (mut traces, mut constraints) = (Vec::new(), Vec::new());
    for wall in &cut.walls {
        for point in &wall.points {
            let (value, data) = (cut.functions(point.at, [0, 0]), wall.data(point, &[1.0]));
            match wall.condition {
                Condition::Given(_) => {
                    let flux = cut.along(point.at, [0, 0], point.normal);
                    traces.push(Trace {
                        value,
                        flux,
                        weight: point.weight,
                        firmness: 0.0,
                        data,
                        reactions: Vec::new(),
                    });
                }
                // Past this rate the wall is at the ambient value, and f32 would only lose digits.
                Condition::Cooling(rate, _) => {
                    let weight = (rate * unit).min(1e7) * point.weight;
                    constraints.push(Constraint::weighted(weight, value, data, Vec::new()));
                }
                _ => (),
            }
        }
    }
    for pair in cut.walls.windows(2).filter(|pair| obliquely && pair.iter().all(is_open_side)) {
        let [before, after] = [0, 1].map(|index| pair[index].points[0].normal);
        if before.perp_dot(after) > 0.5 {
            constraints.push(Constraint::homogeneous(
                0.75,
                cut.functions((before + after + 1.0) / 2.0, [0, 0]),
            ));
        }
    }
    let mut volume = cut.gradient();
    constraints.extend(nitsche(&mut volume, traces));
    Root::constrained(&volume, &constraints, cut.samples(), 0)
}

/// Damping, and Sommerfeld's condition `u_t + speed du/dn = 0` on open boundaries.
pub fn resistance(cut: &Cut, damping: f64, speed: f64) -> Option<Root> {
    let open = cut.open_walls();
    let absorbing = |point: &WallPoint| {
        Constraint::homogeneous(speed * point.weight, cut.functions(point.at, [0, 0]))
    };
    let constraints: Vec<_> = open.flat_map(|wall| &wall.points).map(absorbing).collect();
    let resists = damping > 0.0 || !constraints.is_empty();
    resists.then(|| Root::constrained(&(damping * cut.mass()), &constraints, 0, 0))
}

/// From an element's samples to the load of its given gradients, if it has any.
pub fn inflow(cut: &Cut, scale: f64) -> Option<DMatrix<f64>> {
    let mut matrix = None;
    for wall in cut.walls.iter().filter(|wall| matches!(wall.condition, Condition::Gradient(_))) {
        for point in &wall.points {
            let load = scale * point.weight * cut.functions(point.at, [0, 0]);
            for (sample, weight) in wall.data(point, &[1.0]) {
                let matrix = matrix.get_or_insert_with(|| DMatrix::zeros(FUNCTIONS, cut.samples()));
                matrix.column_mut(sample).axpy(weight, &load, 1.0);
            }
        }
    }
    matrix
}
