//! An element's matrices for heat and waves.

use crate::stepper::basis::FUNCTIONS;
use crate::stepper::forms::{Constraint, Cut, Root, Trace, WallPoint, nitsche};
use crate::stepper::scene::Condition;
use nalgebra::DMatrix;

/// Minus the Laplacian, with the given values and the cooling.
pub fn stiffness(cut: &Cut, unit: f64) -> Root {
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
    let mut volume = cut.gradient();
    constraints.extend(nitsche(&mut volume, traces));
    Root::constrained(&volume, &constraints, cut.samples(), 0)
}

/// Damping, and Sommerfeld's condition `u_t + speed du/dn = 0` on open boundaries.
pub fn resistance(cut: &Cut, damping: f64, speed: f64) -> Option<Root> {
    let open = cut.walls.iter().filter(|wall| matches!(wall.condition, Condition::Open));
    let absorbing = |point: &WallPoint| {
        let weight = speed * point.weight;
        Constraint::weighted(weight, cut.functions(point.at, [0, 0]), Vec::new(), Vec::new())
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
