//! Obstacles that move or spin.

use super::{Condition, Formula, Scene};
use crate::error::Result;
use crate::math::Expression;
use crate::stepper::geometry::{self, SIDES, Solid};
use glam::{DAffine2, DVec2};

/// Velocities are differences over this share of the run.
const INSTANT: f64 = 1e-8;
/// A solid that is this many domains away stays there, within the range of the borders' integers.
const FAR: f64 = 1e6;

/// An obstacle's `shift` and `angle`.
#[derive(Clone, Debug)]
pub struct Mover {
    /// Its place among the obstacles.
    pub obstacle: usize,
    /// What it turns about, before it is shifted.
    pub centre: DVec2,
    pub(super) shift: [Formula; 2],
    pub(super) angle: Formula,
}

impl Mover {
    pub fn boundary(&self) -> usize {
        SIDES + self.obstacle
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.shift.iter().chain([&self.angle])
    }

    /// From its place in the scene file to that at a time.
    pub fn pose(&self, time: f64) -> DAffine2 {
        let shift = DVec2::from(self.shift.each_ref().map(|it| it.at(DVec2::ZERO, time)));
        let turn = DAffine2::from_angle(self.angle.at(DVec2::ZERO, time));
        DAffine2::from_translation(shift + (self.centre - turn.transform_vector2(self.centre)))
            * turn
    }

    /// The velocity of its centre, and its rate of turning, within a run of this length.
    pub fn rates(&self, time: f64, end_time: f64) -> (DVec2, f64) {
        let [before, after] = [-1.0, 1.0].map(|it| (time + it * INSTANT * end_time).max(0.0));
        let rate = |formula: &Formula| {
            (formula.at(DVec2::ZERO, after) - formula.at(DVec2::ZERO, before)) / (after - before)
        };
        (self.shift.each_ref().map(rate).into(), rate(&self.angle))
    }
}

impl Scene {
    /// The obstacles that reach the domain's sides.
    pub(crate) fn obstacles_at_sides(&self) -> Vec<usize> {
        let at_sides = |solid: &Solid| {
            let mut vertices = solid.outlines.iter().flatten();
            solid.outside || vertices.any(|it| it.min_element() <= 0.0 || it.max_element() >= 1.0)
        };
        let moves = |obstacle: usize| self.movers.iter().any(|it| it.obstacle == obstacle);
        (0..self.solids.len()).filter(|&it| !moves(it) && at_sides(&self.solids[it])).collect()
    }

    /// The same scene, with the borders that the open domain has at a time.
    pub(crate) fn at(&self, time: f64) -> Self {
        let mut solids = self.solids.to_vec();
        for mover in &self.movers {
            let pose = mover.pose(time);
            for vertex in solids[mover.obstacle].outlines.iter_mut().flatten() {
                let moved = pose.transform_point2(*vertex * self.size) / self.size;
                *vertex = moved.clamp(DVec2::splat(-FAR), DVec2::splat(FAR));
            }
        }
        Self { rings: geometry::rings(&solids), ..self.clone() }
    }

    /// The scene with only the solids that stay where they are.
    pub(crate) fn without_movers(&self) -> Self {
        if self.movers.is_empty() {
            return self.clone();
        }
        let mut solids = self.solids.to_vec();
        self.movers.iter().for_each(|mover| solids[mover.obstacle] = Solid::default());
        self.with_solids(solids)
    }

    /// The scene with none.
    pub(crate) fn without_solids(&self) -> Self {
        self.with_solids(Vec::new())
    }

    fn with_solids(&self, solids: Vec<Solid>) -> Self {
        let rings = geometry::rings(&solids);
        Self { rings, solids: solids.into(), movers: Vec::new(), ..self.clone() }
    }

    /// The scene at time 0, with each mover of a flow as a wall that has its velocity.
    pub(crate) fn frozen(&self) -> Result<Self> {
        let mut scene = Self { movers: Vec::new(), ..self.clone() };
        for mover in self.movers.iter().filter(|_| self.physics.is_flow()) {
            let (DVec2 { x: u, y: v }, spin) = mover.rates(0.0, self.end_time);
            let DVec2 { x, y } = mover.pose(0.0).transform_point2(mover.centre);
            let part = |text: String| {
                let expression = Expression::parse(&text, &["x", "y", "t"])?;
                Ok(Formula { key: mover.angle.key.clone(), expression })
            };
            let parts = [format!("({u})-({spin})*(y-({y}))"), format!("({v})+({spin})*(x-({x}))")];
            scene.conditions[mover.boundary()] =
                Condition::Given(parts.into_iter().map(part).collect::<Result<_>>()?);
        }
        Ok(scene)
    }
}
