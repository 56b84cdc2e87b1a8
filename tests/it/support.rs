//! What the tests share.

use nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use std::sync::Mutex;
pub use vekua::bench::{mean_square, relative_error};
use vekua::gpu::{Program, Tuning};
use vekua::{Fit, FitOptions, Gpu, Model, Samples};

/// The devices that earlier tests have left, with their compiled kernels.
static IDLE: Mutex<Vec<&'static Gpu>> = Mutex::new(Vec::new());

struct Lent(&'static Gpu);

impl Drop for Lent {
    fn drop(&mut self) {
        IDLE.lock().unwrap().push(self.0);
    }
}

/// The calling thread's device. Tests that shared one would wait for each other, since lavapipe
/// compiles and runs one kernel at a time. Without an adapter they fail.
pub fn gpu() -> &'static Gpu {
    thread_local!(static OWN: Lent = {
        let idle = IDLE.lock().unwrap().pop();
        let open = || &*Box::leak(Box::new(Gpu::new().unwrap_or_else(|it| panic!("{it}"))));
        Lent(idle.unwrap_or_else(open))
    });
    OWN.with(|it| it.0)
}

/// The adapter's own shapes of work, and the hardware ones on a scale that small tests outgrow.
pub fn tunings() -> [Gpu; 2] {
    let small = Tuning { chunk_rows: 128, busy_threads: 2048, team_lanes: 32, ..Tuning::HARDWARE };
    [gpu().clone(), gpu().tuned(Tuning { team_products: 1 << 14, ..small })]
}

/// A GPU's shapes, with even the smallest product in tiles.
pub fn in_tiles() -> Gpu {
    gpu().tuned(Tuning { team_products: 0, ..tunings()[1].tuning() })
}

/// Records a program and runs it once.
pub fn run<T>(gpu: &Gpu, record: impl FnOnce(&mut Program) -> T) -> T {
    let mut program = Program::new(gpu);
    let recorded = record(&mut program);
    program.run().unwrap();
    recorded
}

pub fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Numbers between -1 and 1.
pub fn uniform(random: &mut ChaCha8Rng, count: usize) -> Vec<f32> {
    (0..count).map(|_| random.random_range(-1.0..1.0)).collect()
}

/// Points in `[-1, 1]^dims`, padded with zeros.
pub fn unit_points(random: &mut ChaCha8Rng, rows: usize, dims: usize) -> Vec<[f32; 4]> {
    let mut points = vec![[0.0; 4]; rows];
    points.iter_mut().for_each(|point| point[..dims].copy_from_slice(&uniform(random, dims)));
    points
}

pub fn widen(numbers: &[f32]) -> Vec<f64> {
    numbers.iter().copied().map(f64::from).collect()
}

/// A row-major table in f64.
pub fn matrix(table: &[f32], columns: usize) -> DMatrix<f64> {
    DMatrix::from_row_slice(table.len() / columns, columns, &widen(table))
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    let error = relative_error(found, expected);
    assert!(error <= tolerance, "{what}: relative error {error:.2e} is above {tolerance:.0e}");
}

/// Central differences of `loss` by the parameters at these indices.
pub fn finite_differences(
    parameters: &[f64],
    indices: &[usize],
    step: f64,
    loss: impl Fn(&[f64]) -> f64,
) -> Vec<f64> {
    let moved = |index: usize, by: f64| {
        let mut moved = parameters.to_vec();
        moved[index] += by;
        loss(&moved)
    };
    indices.iter().map(|&index| (moved(index, step) - moved(index, -step)) / (2.0 * step)).collect()
}

pub type Field = fn(&[f64]) -> f64;

/// A field that is known exactly, with some noisy samples of it.
pub struct Known<F> {
    pub field: F,
    pub dims: usize,
    pub points: Vec<f64>,
    pub values: Vec<f64>,
}

impl<F: Fn(&[f64]) -> f64> Known<F> {
    /// At random points of `[-1, 1]^dims`.
    pub fn scattered(field: F, rows: usize, dims: usize, noise: f64) -> Self {
        Self::at(field, widen(&uniform(&mut seeded(rows as u64), rows * dims)), dims, noise)
    }

    pub fn at(field: F, points: Vec<f64>, dims: usize, noise: f64) -> Self {
        let mut random = seeded(77);
        let noisy =
            |point| field(point) + noise * random.sample::<f64, _>(rand_distr::StandardNormal);
        Self { values: points.chunks(dims).map(noisy).collect(), field, dims, points }
    }

    pub fn samples(&self) -> Samples {
        Samples::new(&self.points, self.dims, &self.values).unwrap()
    }

    pub fn fit(&self) -> Fit {
        self.fit_with(&FitOptions::default())
    }

    pub fn fit_with(&self, options: &FitOptions) -> Fit {
        vekua::fit(gpu(), &self.samples(), options).unwrap()
    }

    /// Other random points, and the field there.
    pub fn tests(&self) -> (Vec<f64>, Vec<f64>) {
        let points = widen(&uniform(&mut seeded(5), 2000 * self.dims));
        (points.clone(), points.chunks(self.dims).map(&self.field).collect())
    }

    /// The model's mean squared error on [`Self::tests`].
    pub fn error(&self, model: &Model) -> f64 {
        let (points, exact) = self.tests();
        mean_square(&model.evaluate(gpu(), &points).unwrap(), &exact)
    }
}

/// A rough field with creases, which no few waves explain.
pub fn ridges(at: &[f64]) -> f64 {
    let phase = |octave: i32| {
        at.iter().zip(1..).map(|(x, axis)| x * f64::from(axis + 3 * octave).sin()).sum::<f64>()
    };
    let ridge = |octave: i32| {
        (2f64.powi(octave) * phase(octave) + (3.0 * phase(octave + 7)).sin()).sin().abs()
    };
    (1..5).map(|octave| ridge(octave) / 2f64.powi(octave)).sum()
}
