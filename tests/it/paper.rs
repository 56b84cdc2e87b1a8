//! The paper's block against its equations in f64.

use crate::support::*;
use nalgebra::{DMatrix, DVector};
use vekua::bench::TASKS;
use vekua::ops::{Chunk, Passes};
use vekua::paper::{Block, FREQUENCIES, HIDDEN, Step};
use vekua::{FitOptions, Method};

const RIDGE: f64 = 1e-5;

/// Equations 1 and 2.
fn features(shape: &[f64], points: &[[f32; 4]]) -> DMatrix<f64> {
    let (units, frequencies) = shape.split_at(8 * HIDDEN);
    let row = |point: &[f32; 4]| {
        let x = point.map(f64::from);
        let (mut re, mut im) = (x[0], x[1]);
        for unit in units.chunks(8) {
            let hidden = ((0..4).map(|axis| x[axis] * unit[axis]).sum::<f64>() + unit[4]).sin();
            (re, im) = (re + hidden * unit[5], im + hidden * unit[6]);
        }
        frequencies.chunks(4).flat_map(move |omega| {
            let (sin, cos) = (re * omega[0] + im * omega[1]).sin_cos();
            [sin, cos, re.hypot(im) * sin, re.hypot(im) * cos]
        })
    };
    DMatrix::from_row_iterator(points.len(), 4 * FREQUENCIES, points.iter().flat_map(row))
}

/// Equation 3, by QR so that the reference does not square the condition number.
fn ridge_weights(features: &DMatrix<f64>, targets: &DVector<f64>) -> DVector<f64> {
    let (rows, columns) = features.shape();
    let mut tall = features.clone().resize_vertically(rows + columns, 0.0);
    tall.rows_mut(rows, columns).fill_diagonal(RIDGE.sqrt());
    let (qr, mut right) = (tall.qr(), targets.clone().resize_vertically(rows + columns, 0.0));
    qr.q_tr_mul(&mut right);
    qr.r().solve_upper_triangular(&right.rows(0, columns)).unwrap()
}

fn loss(shape: &[f64], points: &[[f32; 4]], targets: &DVector<f64>) -> f64 {
    let features = features(shape, points);
    let weights = ridge_weights(&features, targets);
    (features * &weights - targets).norm_squared() / points.len() as f64
        + 1e-6 * weights.norm_squared()
}

fn problem(rows: usize, dims: usize, frequency: f32) -> (Block, Vec<[f32; 4]>, Vec<f32>) {
    let mut random = seeded(rows as u64);
    let mut block = Block::random(dims, frequency, 0.1, &mut random);
    for (unit, bias) in uniform(&mut random, HIDDEN).into_iter().enumerate() {
        block.shape[8 * unit + 4] = bias;
    }
    let points = unit_points(&mut random, rows, dims);
    let noisy = points.iter().zip(uniform(&mut random, rows));
    let values =
        noisy.map(|(p, noise)| (7.0 * p[0] + 3.0 * p[1] * p[2]).sin() + 0.2 * noise).collect();
    (block, points, values)
}

#[test]
fn evaluation_matches_f64_on_awkward_sizes() {
    for gpu in &tunings() {
        for (rows, dims) in [(1, 1), (3, 2), (257, 3), (1030, 4)] {
            let (mut block, points, values) = problem(rows, dims, 15.0);
            block.weights = uniform(&mut seeded(0), Block::WEIGHTS);
            let chunks = Chunk::split(gpu, &points, &values);
            block.adding(gpu, &chunks, -2.0, false).run().unwrap();
            let expected = matrix(&values, 1)
                - features(&widen(&block.shape), &points) * matrix(&block.weights, 1) * 2.0;
            assert_close(
                &widen(&Chunk::gather(gpu, &chunks).unwrap()),
                expected.as_slice(),
                2e-5,
                "values",
            );
        }
    }
}

#[test]
fn the_solve_matches_f64_on_ill_conditioned_features() {
    let mut worst_condition: f64 = 0.0;
    for gpu in &tunings() {
        for (rows, dims, frequency) in
            [(3001, 1, 5.0), (3000, 2, 5.0), (2998, 1, 30.0), (801, 3, 15.0), (5, 2, 5.0)]
        {
            let (block, points, values) = problem(rows, dims, frequency);
            let chunks = Chunk::split(gpu, &points, &values);
            Step::new(gpu, &block, &chunks, RIDGE as f32).settle().unwrap();
            let residual = Chunk::gather(gpu, &chunks).unwrap();
            let found: Vec<f64> =
                values.iter().zip(residual).map(|(y, r)| f64::from(y - r)).collect();

            let features = features(&widen(&block.shape), &points);
            let expected = &features * ridge_weights(&features, &widen(&values).into());
            assert_close(&found, expected.as_slice(), 3e-4, &format!("{rows} rows in {dims}-D"));
            let spectrum = features.tr_mul(&features).symmetric_eigenvalues();
            worst_condition = worst_condition.max(spectrum.max() / (spectrum.min() + RIDGE));
        }
    }
    assert!(worst_condition > 1e9);
}

#[test]
fn the_gradient_matches_finite_differences_in_each_group() {
    // The last two cases have condition numbers near 1e9, and in 1-D two thirds of the
    // features are dependent.
    for (rows, dims, frequency, tolerance) in
        [(203, 4, 12.0, 1e-4), (301, 2, 30.0, 1e-4), (402, 2, 5.0, 5e-3), (403, 1, 15.0, 5e-2)]
    {
        let (block, points, values) = problem(rows, dims, frequency);
        let gradients = tunings().map(|gpu| {
            let chunks = Chunk::split(&gpu, &points, &values);
            let step = Step::new(&gpu, &block, &chunks, RIDGE as f32);
            run(&gpu, |program| step.record_solve(program, Passes::Two));
            let (passes, gradient) =
                (step.regression.passes_needed(&gpu).unwrap(), gpu.zeros(Block::SHAPE));
            assert_eq!(passes == Passes::One, frequency == 30.0);
            run(&gpu, |program| {
                step.record_solve(program, passes);
                step.record_gradient(program, passes, &gradient);
            });
            widen(&gpu.download(&gradient).unwrap())
        });
        let (shape, targets) = (widen(&block.shape), widen(&values).into());
        let in_units = |slots: &[usize]| -> Vec<usize> {
            (0..HIDDEN)
                .step_by(5)
                .flat_map(|unit| slots.iter().map(move |slot| 8 * unit + slot))
                .collect()
        };
        let omegas = (0..FREQUENCIES).map(|k| 8 * HIDDEN + 4 * k + k % 2).collect();
        for (group, indices) in [
            ("inner weights", in_units(&[0, 1, 2, 3][..dims])),
            ("biases", in_units(&[4])),
            ("outer weights", in_units(&[5, 6])),
            ("frequencies", omegas),
        ] {
            let expected =
                finite_differences(&shape, &indices, 1e-6, |shape| loss(shape, &points, &targets));
            for gradient in &gradients {
                let found: Vec<f64> = indices.iter().map(|&index| gradient[index]).collect();

                assert_close(&found, &expected, tolerance, &format!("{group} with {rows} rows"));
            }
        }
    }
}

#[test]
fn the_recipe_reaches_table_1_on_the_phantom() {
    let task = &TASKS[1];
    let options = FitOptions { method: Method::Paper, ..FitOptions::default() };
    let model = vekua::fit(gpu(), &task.draw(0).unwrap(), &options).unwrap().model;
    let points = task.test_grid().unwrap().points(0..40_000);
    let error = mean_square(&model.evaluate(gpu(), &points).unwrap(), &task.exact(&points));
    assert!(error < 1.25 * task.published[2], "{error}");
    assert_eq!(model.parameters(), 912);
}

#[test]
fn a_seed_decides_the_model() {
    let samples = TASKS[1].draw(0).unwrap();
    for method in [Method::Paper, Method::Siren, Method::Grid] {
        let options = |seed| FitOptions { method, seed, steps: Some(5), ..FitOptions::default() };
        let [first, again, other] =
            [7, 7, 8].map(|seed| vekua::fit(gpu(), &samples, &options(seed)).unwrap().model);
        assert!(first == again && first != other, "{method}");
    }
}
