//! The few numbers that say how a field varies: its axes' scales, its smoothness and its noise.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec4, Mat4};
use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::{Add, Mul};

/// A variogram and a linear warp, as `shaders/local/variogram.wgsl` defines them.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Setting {
    /// The warp, a column for each axis.
    pub metric: [[f32; 4]; 4],
    /// The variogram's `stretch`, `shape`, `noise` and `sill`.
    pub variogram: [f32; 4],
}

impl Setting {
    /// As a variation, it changes nothing.
    pub const NEUTRAL: Self = Self {
        metric: [[1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., 0.], [0., 0., 0., 1.]],
        variogram: [1.0, 0.0, 1.0, 1.0],
    };

    /// What the variogram tends to. One of negative shape levels off below its sill.
    pub fn far_variogram(&self) -> f64 {
        let [stretch, shape, _, sill] = self.variogram.map(f64::from);
        (sill.recip() + (-(shape * stretch.ln_1p()).exp_m1()).max(0.0)).recip()
    }

    /// This setting under a variation, as the WGSL function of the same name has it.
    pub fn varied(&self, by: &Self) -> Self {
        let ([stretch, shape, noise, sill], change) = (self.variogram, by.variogram);
        let variogram =
            [stretch * change[0], shape + change[1], noise * change[2], sill * change[3]];
        let metric = Mat4::from_cols_array_2d(&by.metric) * Mat4::from_cols_array_2d(&self.metric);
        Self { metric: metric.to_cols_array_2d(), variogram }
    }
}

/// The logarithm of the length, in sample spacings, below which the field is smooth.
pub const LENGTH: usize = 0;
/// The logarithm of one minus the variogram's shape.
pub const SHAPE: usize = 1;
/// The logarithm of the noise, as a multiple of the variogram at one spacing.
pub const NOISE: usize = 2;
/// The logarithm of the sill, likewise.
pub const SILL: usize = 3;
/// From here on: the axes' relative scales, then a shear for each pair of axes.
pub const WARP: usize = 4;
/// The most that there are.
pub const TRAITS: usize = WARP + 9;

/// A [`Setting`] on scales where the evidence is close to quadratic, or a change to one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Traits(pub [f64; TRAITS]);

impl Traits {
    /// How many are in use.
    pub fn count(dims: usize) -> usize {
        WARP + dims * (dims + 1) / 2 - 1
    }

    /// A change of one trait.
    pub fn along(index: usize, by: f64) -> Self {
        Self::default().with(index, by)
    }

    /// The same with one trait replaced.
    pub fn with(mut self, index: usize, value: f64) -> Self {
        self.0[index] = value;
        self
    }

    /// The change that lengthens distances along a direction, keeping volumes, by this much.
    pub fn stretching(direction: [f64; 4], dims: usize, by: f64) -> Self {
        let mut traits = Self::default();
        let vector = DVec4::from(direction).normalize();
        for (index, generator) in (WARP..).zip(generators(dims)) {
            traits.0[index] = vector.dot(generator * vector);
        }
        traits * (by / traits.warp_size())
    }

    /// How far the warp is from none.
    pub fn warp_size(&self) -> f64 {
        self.0[WARP..].iter().map(|x| x * x).sum::<f64>().sqrt()
    }

    /// The warp. Axes are scaled before they are sheared, so shears mean the same at any scales.
    pub fn metric(&self, dims: usize) -> DMat4 {
        let mut parts = [DMat4::ZERO; 2];
        for (index, generator) in generators(dims).enumerate() {
            parts[usize::from(index + 1 >= dims)] += generator * self.0[WARP + index];
        }
        // The series of exp converges quickly on a sixteenth of the shear.
        let (small, one) = (parts[1] / 16.0, DMat4::IDENTITY);
        let root = (1..=6).rev().fold(one, |sum, order| one + small * sum / f64::from(order));
        (0..4).fold(root, |power, _| power * power)
            * DMat4::from_diagonal(parts[0].diagonal().exp())
    }

    /// Keeps each trait where f32 can follow it.
    pub fn bounded(mut self) -> Self {
        let limits = [(-3.0, 7.0), (-3.0, 4.0), (-16.0, 16.0), (0.0, 30.0)]
            .into_iter()
            .chain([(-9.0, 9.0); 9]);
        self.0.iter_mut().zip(limits).for_each(|(x, (low, high))| *x = x.clamp(low, high));
        self
    }

    /// The setting, for coordinates that `applied` has warped already.
    pub fn setting(&self, dims: usize, applied: &DMat4) -> Setting {
        let metric = self.metric(dims) * applied.inverse();
        let (stretch, shape) = self.stretch_and_shape();
        let variogram = [stretch, shape, self.0[NOISE].exp(), self.0[SILL].exp()];
        Setting {
            metric: metric.as_mat4().to_cols_array_2d(),
            variogram: variogram.map(|x| x as f32),
        }
    }

    /// The variation that makes this change to a setting. The shape stays.
    pub fn variation(&self, dims: usize) -> Setting {
        let variogram =
            [(-2.0 * self.0[LENGTH]).exp(), 0.0, self.0[NOISE].exp(), self.0[SILL].exp()];
        Setting {
            metric: self.metric(dims).as_mat4().to_cols_array_2d(),
            variogram: variogram.map(|x| x as f32),
        }
    }

    /// The same field, described with a spacing that is `factor` times as long.
    pub fn respaced(&self, factor: f64) -> Self {
        let (stretch, shape) = self.stretch_and_shape();
        let rise = |squared: f64| (shape * (stretch * squared).ln_1p()).exp_m1();
        let gain = (rise(factor * factor) / rise(1.0)).ln();
        (*self
            + Self::along(LENGTH, -factor.ln())
            + Self::along(NOISE, -gain)
            + Self::along(SILL, -gain))
        .bounded()
    }

    fn stretch_and_shape(&self) -> (f64, f64) {
        // The variogram is a ratio of two zeros at a shape of exactly 0.
        let shape = -self.0[SHAPE].exp_m1();
        let shape = if shape.abs() < 1e-3 { 1e-3 } else { shape };
        ((-2.0 * self.0[LENGTH]).exp() / shape.hypot(1.0), shape)
    }
}

/// An orthonormal basis of the symmetric matrices without trace, the diagonal ones first.
fn generators(dims: usize) -> impl Iterator<Item = DMat4> {
    let scales = (1..dims).map(|axis| {
        let entry = |at: usize| if at == axis { -(axis as f64) } else { f64::from(at < axis) };
        DMat4::from_diagonal(DVec4::from([0, 1, 2, 3].map(entry)).normalize())
    });
    let pairs = (1..dims).flat_map(|a| (0..a).map(move |b| (a, b)));
    scales.chain(pairs.map(|(a, b)| {
        let mut shear = DMat4::ZERO;
        (shear.col_mut(a)[b], shear.col_mut(b)[a]) = (FRAC_1_SQRT_2, FRAC_1_SQRT_2);
        shear
    }))
}

impl Add for Traits {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + other.0[index]))
    }
}

impl Mul<f64> for Traits {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|x| x * factor))
    }
}
