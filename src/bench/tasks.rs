//! The five tasks of "The Adaptive Vekua Cascade", and its Table 1.

use crate::Result;
use crate::data::{Axis, Grid, Samples};
use rand::rngs::ChaCha8Rng;
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use std::f64::consts::PI;

const TEST_NODES: usize = 200;

/// A field on `[-1, 1]^dims`, and how it is sampled.
pub struct Task {
    /// Its letter in the paper.
    pub letter: char,
    /// What it shows.
    pub title: &'static str,
    /// The exact field.
    pub field: fn(&[f64]) -> f64,
    /// Its coordinates.
    pub dims: usize,
    /// The training samples.
    pub rows: usize,
    /// The standard deviation of their noise.
    pub noise: f64,
    /// The paper's ridge.
    pub ridge: f64,
    /// Table 1's mean squared errors: grid, SIREN and cascade.
    pub published: [f64; 3],
}

/// Tasks A to E.
pub const TASKS: [Task; 5] = [
    Task {
        letter: 'A',
        title: "noisy Helmholtz",
        field: |p| (20.0 * p[0]).sin() * (20.0 * p[1]).cos() + 0.5 * (35.0 * (p[0] + p[1])).sin(),
        dims: 2,
        rows: 3000,
        noise: 0.1,
        ridge: 1e-5,
        published: [1.25e-1, 1.05, 1.57e-2],
    },
    Task {
        letter: 'B',
        title: "sparse phantom",
        field: phantom,
        dims: 2,
        rows: 800,
        noise: 0.05,
        ridge: 1e-5,
        published: [9.47e-2, 1.13, 3.10e-2],
    },
    Task {
        letter: 'C',
        title: "damped sine",
        field: |p| (-p[0] * p[0]).exp() * (15.0 * p[0]).sin(),
        dims: 1,
        rows: 3000,
        noise: 0.08,
        ridge: 1e-6,
        published: [1.06e-3, 1.04e-1, 9.00e-5],
    },
    Task {
        letter: 'D',
        title: "noisy chirp",
        field: |p| (30.0 * p[0] * p[0]).sin(),
        dims: 1,
        rows: 3000,
        noise: 0.1,
        ridge: 1e-5,
        published: [2.26e-3, 4.00e-2, 9.47e-4],
    },
    Task {
        letter: 'E',
        title: "Taylor-Green vortex",
        field: vortex_speed,
        dims: 3,
        rows: 10_000,
        noise: 0.05,
        ridge: 1e-5,
        published: [6.32e-3, 7.71e-1, 3.58e-3],
    },
];

fn phantom(point: &[f64]) -> f64 {
    let (x, y) = (point[0], point[1]);
    let head = x * x + (y / 1.5).powi(2) < 0.8;
    let cavity = (x - 0.2).powi(2) + (y - 0.2).powi(2) < 0.05;
    let spot = (-50.0 * (x * x + (y + 0.4).powi(2))).exp();
    f64::from(head) - 0.8 * f64::from(cavity) + 0.5 * spot
}

fn vortex_speed(point: &[f64]) -> f64 {
    let (x, y, time) = (PI * (point[0] + 1.0), PI * (point[1] + 1.0), 2.5 * (point[2] + 1.0));
    (x.sin() * y.cos()).hypot(x.cos() * y.sin()) * (-0.1 * time).exp()
}

impl Task {
    /// Where errors are measured: a line in 1-D, else a square, at mid-time in 3-D.
    pub fn test_grid(&self) -> Result<Grid> {
        let side = Axis { low: -1.0, high: 1.0, nodes: TEST_NODES };
        Grid::new([side, side, Axis::fixed(0.0)][..self.dims].into())
    }

    /// The exact values at points.
    pub fn exact(&self, points: &[f64]) -> Vec<f64> {
        points.chunks(self.dims).map(self.field).collect()
    }

    /// Noisy samples: pixels of the test image for the phantom, else uniform points.
    pub fn draw(&self, seed: u64) -> Result<Samples> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        // A stream of its own, so that the noise is unrelated to a fit with the same seed.
        random.set_stream(self.letter.into());
        let points: Vec<f64> = if self.letter == 'B' {
            let image = self.test_grid()?;
            let pixels = index::sample(&mut random, image.nodes(), self.rows);
            pixels.iter().flat_map(|pixel| image.points(pixel..pixel + 1)).collect()
        } else {
            (0..self.rows * self.dims).map(|_| random.random_range(-1.0..1.0)).collect()
        };
        let mut values = self.exact(&points);
        for value in &mut values {
            *value += self.noise * random.sample::<f64, _>(StandardNormal);
        }
        Samples::new(&points, self.dims, &values)
    }
}
