//! Integrals over one element and its walls, in f64. Lengths are in [`Mesh::unit`]s.

mod fit;
mod root;
mod wall;

pub use fit::Fit;
pub use root::{Constraint, Root, Trace, nitsche};
pub use wall::{SAMPLES, WallPoint, WallRule};

use super::basis::{self, Row, Square};
use super::mesh::{EXACT_POINTS, Mesh, Shape};
use super::scene::{Condition, Scene};
use crate::math::legendre::gauss;
use glam::DVec2;
use nalgebra::{SMatrix, SVector};
use rayon::prelude::*;

/// What the solid part of a cut cell weighs. It keeps the matrices of slivers invertible in f32.
const SOLID: f64 = 1e-5;

type Weights = SMatrix<f64, EXACT_POINTS, EXACT_POINTS>;

/// A shape, ready to be integrated over.
pub struct Cut<'a> {
    pub shape: &'a Shape,
    pub stretch: DVec2,
    pub walls: Vec<WallRule<'a>>,
    /// Over the open part, and over the whole cell.
    weights: [Weights; 2],
}

impl<'a> Cut<'a> {
    /// One for each of the mesh's shapes.
    pub fn all(scene: &'a Scene, mesh: &'a Mesh) -> Vec<Self> {
        let line =
            SVector::<f64, EXACT_POINTS>::from_iterator(gauss(EXACT_POINTS).iter().map(|it| it.1));
        let (whole, stretch) = (line * line.transpose(), mesh.stretch());
        let cut = |shape: &'a Shape| Self {
            shape,
            stretch,
            walls: WallRule::all(shape, mesh, &scene.conditions),
            weights: [if shape.is_whole() { whole } else { shape.weights() }, whole],
        };
        mesh.shapes.par_iter().map(cut).collect()
    }

    /// A derivative of the functions at a point of the unit square.
    pub fn functions(&self, at: DVec2, derivative: [usize; 2]) -> Row {
        basis::functions(at, derivative) * self.per_unit(derivative)
    }

    fn per_unit(&self, [x, y]: [usize; 2]) -> f64 {
        self.stretch.x.powi(-(x as i32)) * self.stretch.y.powi(-(y as i32))
    }

    /// The derivative of `part` of the functions along a direction.
    pub fn along(&self, at: DVec2, [x, y]: [usize; 2], direction: DVec2) -> Row {
        direction.x * self.functions(at, [x + 1, y]) + direction.y * self.functions(at, [x, y + 1])
    }

    /// The integrals of one derivative of the functions, by row, times another, by column.
    pub fn volume(&self, test: [usize; 2], trial: [usize; 2]) -> Square {
        self.integrals(self.weights[0], test, trial)
    }

    fn integrals(&self, weights: Weights, test: [usize; 2], trial: [usize; 2]) -> Square {
        let [across, up] = [0, 1].map(|axis| {
            let mut products = SMatrix::<f64, EXACT_POINTS, 36>::zeros();
            for (point, &(s, _)) in gauss(EXACT_POINTS).iter().enumerate() {
                let (a, b) = (basis::shapes(s, test[axis]), basis::shapes(s, trial[axis]));
                (0..36).for_each(|pair| products[(point, pair)] = a[pair / 6] * b[pair % 6]);
            }
            products
        });
        let pairs =
            across.transpose() * weights * up * (self.per_unit(test) * self.per_unit(trial));
        basis::pairs(|(i, k), (j, l)| pairs[(6 * i + k, 6 * j + l)])
    }

    /// The same for one derivative with itself, with a little of the solid part.
    pub fn squared(&self, derivative: [usize; 2]) -> Square {
        let [open, whole] = self.weights;
        self.integrals((1.0 - SOLID) * open + SOLID * whole, derivative, derivative)
    }

    pub fn mass(&self) -> Square {
        self.squared([0, 0])
    }

    pub fn gradient(&self) -> Square {
        self.squared([1, 0]) + self.squared([0, 1])
    }

    pub fn hessian(&self) -> Square {
        self.squared([2, 0]) + 2.0 * self.squared([1, 1]) + self.squared([0, 2])
    }

    /// Its walls that flow or waves leave by.
    pub fn open_walls(&self) -> impl Iterator<Item = &WallRule<'a>> {
        self.walls.iter().filter(|wall| matches!(wall.condition, Condition::Open))
    }

    /// How many numbers the data on its walls are sampled in.
    pub fn samples(&self) -> usize {
        self.walls.iter().map(|wall| SAMPLES * wall.condition.data().len()).sum()
    }
}
