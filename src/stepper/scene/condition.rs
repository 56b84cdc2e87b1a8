//! What a scene gives: boundary conditions, and the formulas in them and in its sources.

use crate::math::Expression;
use glam::DVec2;

/// What holds on a boundary.
#[derive(Clone, Debug)]
pub enum Condition {
    /// The value, or the velocity's two parts. Without any it is zero.
    Given(Vec<Formula>),
    /// The outward derivative, likewise.
    Gradient(Vec<Formula>),
    /// `du/dn = -rate (u - ambient)`, with the ambient value likewise.
    Cooling(f64, Vec<Formula>),
    Open,
    Slip,
}

/// An expression in `x`, `y` and `t`, and the key that it stands under.
#[derive(Clone, Debug)]
pub struct Formula {
    pub key: String,
    pub expression: Expression,
}

impl Condition {
    pub fn data(&self) -> &[Formula] {
        match self {
            Self::Given(data) | Self::Gradient(data) | Self::Cooling(_, data) => data,
            Self::Open | Self::Slip => &[],
        }
    }
}

impl Formula {
    pub fn at(&self, point: DVec2, time: f64) -> f64 {
        self.expression.evaluate(&[point.x, point.y, time])
    }

    /// Up to two formulas as a vector. Parts that are left out are zero.
    pub fn parts_at(parts: &[Self], point: DVec2, time: f64) -> DVec2 {
        [0, 1].map(|index| parts.get(index).map_or(0.0, |part| part.at(point, time))).into()
    }

    /// The formula of one time, which is quicker to evaluate at many points.
    pub fn at_time(&self, time: f64) -> Self {
        Self { key: self.key.clone(), expression: self.expression.fixing(2, time) }
    }

    pub fn varies_in_space(&self) -> bool {
        self.expression.uses(0) || self.expression.uses(1)
    }

    pub fn varies_in_time(&self) -> bool {
        self.expression.uses(2)
    }

    /// A factor that does not change with time, and one that does not change with place.
    pub fn separated(&self) -> Option<[Self; 2]> {
        Some(
            self.expression
                .separated(2)?
                .map(|expression| Self { key: self.key.clone(), expression }),
        )
    }

    /// Whether it has a `step` in space, which Gauss points place only roughly.
    pub fn jumps(&self) -> bool {
        self.expression.steps_along(0) || self.expression.steps_along(1)
    }

    pub fn is_zero(&self) -> bool {
        self.expression.constant() == Some(0.0)
    }
}
