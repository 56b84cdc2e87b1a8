//! What the tests share.

use nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use std::sync::LazyLock;
use vekua::Gpu;
use vekua::gpu::{Program, Tuning};

/// One device for all tests. Without an adapter they fail.
pub fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap_or_else(|it| panic!("{it}")));
    &GPU
}

/// The adapter's own shapes of work, and the hardware ones in chunks that small tests outgrow.
pub fn tunings() -> [Gpu; 2] {
    [gpu().clone(), gpu().tuned(Tuning { chunk_rows: 128, ..Tuning::HARDWARE })]
}

/// Records a program and runs it once.
pub fn run<T>(gpu: &Gpu, record: impl FnOnce(&mut Program) -> vekua::Result<T>) -> T {
    let mut program = Program::new(gpu);
    let recorded = record(&mut program).unwrap();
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

pub fn mean_square(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / found.len() as f64
}

/// The L2 distance from `expected`, as a fraction of its norm.
pub fn relative_error(found: &[f64], expected: &[f64]) -> f64 {
    (mean_square(found, expected) / mean_square(&vec![0.0; found.len()], expected)).sqrt()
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
