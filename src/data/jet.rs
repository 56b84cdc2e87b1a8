//! A number with its exact derivatives along two axes.

use std::ops::{Add, Mul};

/// `f`, `df/da`, `df/db` and `d2f/da db`, as in `shaders/lib/numbers.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Jet(pub [f64; 4]);

impl Jet {
    /// A number that does not vary.
    pub fn constant(value: f64) -> Self {
        Self([value, 0.0, 0.0, 0.0])
    }

    /// A point's position along an axis, differentiated along two axes or none.
    pub fn coordinate(point: &[f64; 4], axis: usize, axes: Option<[usize; 2]>) -> Self {
        let [a, b] = axes.map_or([0.0; 2], |axes| axes.map(|along| f64::from(along == axis)));
        Self([point[axis], a, b, 0.0])
    }

    /// `g(self)`, from `g`, `g'` and `g''` at its value.
    pub fn chain(self, [g, slope, bend]: [f64; 3]) -> Self {
        let [_, a, b, ab] = self.0;
        Self([g, slope * a, slope * b, slope * ab + bend * a * b])
    }

    /// One over the number.
    pub fn inverse(self) -> Self {
        let inverse = self.0[0].recip();
        self.chain([inverse, -inverse.powi(2), 2.0 * inverse.powi(3)])
    }

    /// 1 up to zero and 0 from one on, with two continuous derivatives.
    pub fn fall(self) -> Self {
        let (t, u) = (self.0[0].clamp(0.0, 1.0), 1.0 - self.0[0].clamp(0.0, 1.0));
        let value = u * u * u * (1.0 + 3.0 * t + 6.0 * t * t);
        self.chain([value, -30.0 * (t * u).powi(2), 60.0 * t * u * (t - u)])
    }

    /// The absolute value.
    pub fn abs(self) -> Self {
        self * self.0[0].signum()
    }
}

impl Add for Jet {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|part| self.0[part] + other.0[part]))
    }
}

impl Mul<f64> for Jet {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|part| part * factor))
    }
}

impl Mul for Jet {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let ([f, fa, fb, fab], [g, ga, gb, gab]) = (self.0, other.0);
        Self([f * g, f * ga + fa * g, f * gb + fb * g, f * gab + fa * gb + fb * ga + fab * g])
    }
}
