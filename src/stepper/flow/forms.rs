//! An element's matrices for a stream function, whose velocity is `(psi_y, -psi_x)`.

use crate::stepper::basis::{FUNCTIONS, Row, Square};
use crate::stepper::forms::{Constraint, Cut, Root, Trace, WallRule, nitsche};
use crate::stepper::mesh::Wall;
use crate::stepper::scene::Condition;
use glam::DVec2;
use nalgebra::DMatrix;

/// The penalties on flow through a wall, in viscosities and in cells a step.
///
/// Nitsche's method lacks the pressure here, so the pressure drives a leak that these must stop.
/// The firm one binds only the net flow through each element's wall, and so cannot lock the field.
const POINTWISE: [f64; 2] = [1e4, 10.0];
const NET: [f64; 2] = [1e7, 1e3];

/// What a reaction is booked to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Account {
    /// The force on a boundary.
    Force(usize),
    /// The sum of the pressures that the net flows of a ring meet with.
    Level(usize),
}

/// The velocity along a direction.
pub fn velocity(cut: &Cut, at: DVec2, direction: DVec2) -> Row {
    cut.along(at, [0, 0], direction.perp())
}

/// Its derivative along another.
pub fn velocity_slope(cut: &Cut, at: DVec2, direction: DVec2, along: DVec2) -> Row {
    along.x * cut.along(at, [1, 0], direction.perp())
        + along.y * cut.along(at, [0, 1], direction.perp())
}

/// The runs of closed walls, each from one of the cell's edges or outlets to the next.
pub fn chains<'c, 'a>(cut: &'c Cut<'a>) -> impl Iterator<Item = &'c [WallRule<'a>]> {
    let closed = |wall: &WallRule| !matches!(wall.condition, Condition::Open);
    cut.walls
        .chunk_by(move |a, b| b.continues && closed(a) && closed(b))
        .filter(move |it| closed(&it[0]))
}

/// Viscosity and the walls, for unit viscosity, and the accounts of its reactions, four rows each.
///
/// `viscosity` is in cells and steps. `booked` tells which accounts are kept.
pub fn stiffness(
    cut: &Cut,
    viscosity: f64,
    booked: &dyn Fn(Account) -> bool,
) -> (Root, Vec<Account>) {
    let [pointwise, net] =
        [POINTWISE, NET].map(|[viscous, inertial]| viscous + inertial / viscosity);

    // Along a cell's edge the basis can meet the wall exactly.
    let pointwise = if cut.shape.is_whole() { net } else { pointwise };
    let mut accounts = Vec::new();
    let mut book = |account: Account, amount: DVec2| {
        if !booked(account) {
            return Vec::new();
        }
        let index = accounts.iter().position(|it| *it == account).unwrap_or_else(|| {
            accounts.push(account);
            accounts.len() - 1
        });
        vec![(4 * index, amount.x), (4 * index + 1, amount.y)]
    };
    let (mut traces, mut constraints) = (Vec::new(), Vec::new());
    for chain in chains(cut) {
        let (mut flow, mut data) = (Row::zeros(), Vec::new());
        let mut reactions = book(Account::Level(chain[0].wall.ring), DVec2::X);
        for (wall, point) in
            chain.iter().flat_map(|wall| wall.points.iter().map(move |it| (wall, it)))
        {
            let Wall { boundary, .. } = wall.wall;
            let through = point.weight * point.normal;
            flow += velocity(cut, point.at, through);
            data.extend(wall.data(point, &through.to_array()));
            reactions.extend(book(Account::Force(boundary), through));
            let held = if matches!(wall.condition, Condition::Slip) { 1 } else { 2 };
            for (direction, firmness) in
                [(point.normal, pointwise), (point.normal.perp(), 0.0)].into_iter().take(held)
            {
                traces.push(Trace {
                    value: velocity(cut, point.at, direction),
                    flux: velocity_slope(cut, point.at, direction, point.normal),
                    weight: point.weight,
                    firmness,
                    data: wall.data(point, &direction.to_array()),
                    reactions: book(Account::Force(boundary), direction),
                });
            }
        }
        constraints.push(Constraint::weighted(net, flow, data, reactions));
    }
    let mut volume = cut.hessian();
    constraints.extend(nitsche(&mut volume, traces));

    (Root::constrained(&volume, &constraints, cut.samples(), 4 * accounts.len()), accounts)
}

/// The kinetic energy, with ripples made heavier from a wavenumber of `cutoff` a cell on.
///
/// The finest ripples of the basis would limit the step, and they are not convected accurately
/// anyway. Slowing them leaves steady flow as it is, and the rest to the order of the basis.
pub fn inertia(cut: &Cut, cutoff: f64) -> Root {
    let ripples = |order: usize| {
        let [x, y] = (cut.stretch / cutoff).powf(2.0 * order as f64).into();
        x * (cut.squared([order + 1, 0]) + cut.squared([order, 1]))
            + y * (cut.squared([0, order + 1]) + cut.squared([1, order]))
    };
    // The sharper term alone would spare the cubics, which can be too fast as well.
    Root::of(&(cut.gradient() + 0.1 * ripples(3) + 1.5 * ripples(4)))
}

/// The matrix for two fields on an element, from that for each.
pub fn side_by_side(parts: [Square; 2]) -> DMatrix<f64> {
    DMatrix::from_iterator(FUNCTIONS, 2 * FUNCTIONS, parts.iter().flatten().copied())
}
