//! The simulator's kernels against f64, in the shapes of work of both kinds of adapter.

use super::{lattice, scene};
use crate::support::*;
use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use vekua::bench::multiwavelet::{run_once, true_error};
use vekua::math::Expression;
use vekua::ops::{Batch, Dissection, Job, OTHER, Patchwork, Stored};

fn slots(numbers: &[f32]) -> &[[f32; 4]] {
    numbers.as_chunks().0
}

#[test]
fn batched_products_and_their_transposes_match_f64() {
    let mut random = seeded(1);
    for (gpu, transposed) in tunings().iter().flat_map(|gpu| [(gpu, false), (gpu, true)]) {
        let (mut blocks, mut jobs, mut expected) = (Vec::new(), Vec::new(), Vec::new());
        let inputs = uniform(&mut random, 4 * 200);
        // Some matrices serve many products, and some one.
        for uses in [1, 3, 8, 21, 1] {
            let (height, width) = (random.random_range(1..14), random.random_range(1..40));
            let dense = matrix(&uniform(&mut random, 16 * height * width), 4 * width);
            let stored = Stored::append(&mut blocks, dense.shape(), |i, j| dense[(i, j)]);
            let dense = if transposed { dense.transpose() } else { dense };
            for _ in 0..uses {
                let mut run = |_| {
                    let first = random.random_range(0..190u32);
                    first..first + random.random_range(0..4)
                };
                let runs: Vec<_> = (0..dense.ncols() / 4).map(&mut run).collect();
                let sum = |row: usize, _| {
                    runs[row / 4]
                        .clone()
                        .map(|slot| f64::from(inputs[4 * slot as usize + row % 4]))
                        .sum::<f64>()
                };
                let results = (expected.len() / 4..)
                    .take(dense.nrows() / 4)
                    .map(|slot| (slot as u32, 0..0))
                    .collect();
                expected.extend(&(&dense * DMatrix::from_fn(dense.ncols(), 1, sum)));
                let inputs = runs.iter().map(|run| OTHER + run.start..OTHER + run.end).collect();
                jobs.push(Job { matrix: stored, inputs, results });
            }
        }
        let (batch, results) = (
            Batch::new(gpu, &gpu.table(&blocks).unwrap(), &jobs, transposed),
            gpu.tensor(expected.len() / 4),
        );
        run(gpu, |program| {
            batch.record(program, &results, Some(gpu.upload_tensor(slots(&inputs))))
        });
        assert_close(
            &widen(gpu.download_tensor(&results).unwrap().as_flattened()),
            &expected,
            1e-6,
            "products",
        );
    }
}

#[test]
fn dissection_solves_like_dense_cholesky() {
    let mut random = seeded(2);
    for (gpu, cells) in
        tunings().iter().flat_map(|gpu| [[1, 1], [13, 2], [7, 9]].map(|cells| (gpu, cells)))
    {
        let mut definite = |_| {
            let root = matrix(&uniform(&mut random, 36 * 40), 36);
            root.tr_mul(&root)
        };
        let matrices: Vec<DMatrix<f64>> = (0..3).map(&mut definite).collect();
        let (width, count) = (2 * cells[0] + 1, cells[0] * cells[1]);
        let sites_of = |cell: usize| {
            (0..9).map(move |at| {
                ((2 * (cell / cells[0]) + at / 3) * width + 2 * (cell % cells[0]) + at % 3) as u32
            })
        };
        let all_sites: Vec<Vec<u32>> = (0..count).map(|cell| sites_of(cell).collect()).collect();
        let (sites, kind) =
            (
                width * (2 * cells[1] + 1),
                |cell: usize| if cell % 11 < 9 { 0 } else { cell % 11 - 8 },
            );
        let patchwork = Patchwork {
            cells,
            sites,
            elements: (0..count)
                .map(|cell| ([cell % cells[0], cell / cells[0]], &all_sites[cell][..], kind(cell)))
                .collect(),
            matrices: matrices
                .iter()
                .map(|it| faer::Mat::from_fn(36, 36, |i, j| it[(i, j)]))
                .collect(),
        };
        let solver = Dissection::new(gpu, patchwork).unwrap();

        let (mut dense, mut right) =
            (DMatrix::zeros(4 * sites, 4 * sites), DVector::zeros(4 * sites));
        let (shares, mut filled) =
            (uniform(&mut random, 36 * count), vec![[0.0; 4]; solver.slots.length()]);
        for cell in 0..count {
            let unknown = |local: usize| 4 * all_sites[cell][local / 4] as usize + local % 4;
            for i in 0..36 {
                right[unknown(i)] += f64::from(shares[36 * cell + i]);
                filled[solver.shares[9 * cell + i / 4] as usize][i % 4] = shares[36 * cell + i];
                (0..36)
                    .for_each(|j| dense[(unknown(i), unknown(j))] += matrices[kind(cell)][(i, j)]);
            }
        }
        gpu.write_tensor(&solver.slots, &filled);
        run(gpu, |program| solver.solve(program));
        let found =
            widen(gpu.download_tensor(&solver.slots.part(0..sites)).unwrap().as_flattened());
        assert_close(&found, dense.cholesky().unwrap().solve(&right).as_slice(), 1e-5, "solution");
    }
}

const STILL: &str = "equation = 'heat'; size = [1, 1]; end_time = 1e-9; material.diffusivity = 1; output.frames = 1";

#[test]
fn a_quintic_and_its_laplacian_are_synthesised_exactly() {
    let (field, laplacian) = ("x^5*y^4 - 3*x*y^5 + 2", "20*x^3*y^4 + 12*x^5*y^2 - 60*x*y^3");
    let solid = "[[obstacle]]; polygon = [[0.2, 0.3], [0.7, 0.4], [0.5, 0.8]]";
    for gpu in &tunings() {
        let run = run_once(
            gpu,
            &scene(&format!("{STILL}; cells = [3, 2]; initial.u = '{field}'; {solid}")),
        )
        .unwrap();
        let errors = [("u", field), ("laplacian", laplacian)]
            .map(|(name, exact)| true_error(gpu, &run, [0], &[(name, exact, 1.0)]).unwrap());
        assert!(errors[0] < 2e-6 && errors[1] < 1e-3, "{errors:?}");
    }
}

/// Only the adjoint of synthesis leaves a misfit that is orthogonal to the basis.
#[test]
fn projection_keeps_the_moments_of_a_field_that_it_cannot_hold() {
    let text = "abs(x - 0.37) * sin(25*y)";
    let run =
        run_once(gpu(), &scene(&format!("{STILL}; cells = [3, 2]; initial.u = '{text}'"))).unwrap();
    let (points, field) = (lattice(600), Expression::parse(text, &["x", "y"]).unwrap());
    let found = run.frames().at(gpu(), &points).unwrap().read(0, "u").unwrap();
    let misfits: Vec<f64> =
        points.iter().zip(found).map(|(at, found)| f64::from(found) - field.evaluate(at)).collect();
    assert!(mean_square(&misfits, &vec![0.0; misfits.len()]) > 1e-3);
    for [i, j] in [[0, 0], [1, 2], [5, 5], [3, 4]] {
        let moment: f64 = points
            .iter()
            .zip(&misfits)
            .map(|([x, y], misfit)| x.powi(i) * y.powi(j) * misfit)
            .sum();
        assert!((moment / points.len() as f64).abs() < 1e-5, "{i}, {j}: {moment}");
    }
}

#[test]
fn expressions_mean_the_same_on_the_device() {
    for text in [
        "sin(9*x)*cos(7*y) + tan(x) - atan(3*y) + atan2(y+1, x-2)",
        "exp(-x^2) + log(y+0.5) + sqrt(x+1) + abs(x-0.5) + (y-2)^-3 + (x+1)^0.7 + (y-2)^17/1e5 + 2^x",
        "tanh(4*x-2) + tanh(500+y) + sinh(y) - cosh(x) + min(x, 0.5) * max(y, 0.25) + step(-1-x) + step(y)",
        "j0(40*x) + j0(-3*y)",
    ] {
        let run =
            run_once(gpu(), &scene(&format!("{STILL}; cells = [48, 8]; initial.u = '{text}'")))
                .unwrap();
        let error = true_error(gpu(), &run, [0], &[("u", text, 1.0)]).unwrap();
        assert!(
            error < if text.contains("abs") || text.contains("min") { 2e-4 } else { 1e-5 },
            "{text}: {error}"
        );
    }
}
