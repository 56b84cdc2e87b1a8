//! The rate of each kernel, at the sizes that fits and networks use.

use super::Report;
use crate::gpu::{AdapterKind, Gpu, Program};
use crate::ops::{
    Adam, Chunk, Convolution, Factors, Matrix, Passes, Product, Sheet, Shift, Total, gram,
};
use crate::paper::{Block, FREQUENCIES, Step};
use crate::{Progress, Result};
use cpu_time::ProcessTime;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use std::time::Instant;

const ROWS: usize = 32_768;
const FEATURES: usize = 4 * FREQUENCIES;
const SYSTEMS: usize = 64;
const PARAMETERS: usize = 1 << 20;
/// The networks' middle layer, on the paper's grid.
const LAYER: Convolution = Convolution { side: 3, inputs: 32, outputs: 32, offset: 0 };
const SHEET: Sheet = Sheet { size: [200, 200], count: 1 };
const SECONDS_EACH: f64 = 0.4;

type Record<'a, 'gpu> = &'a dyn Fn(&mut Program<'gpu>) -> Result<()>;

/// Times each kernel alone.
pub fn kernels(gpu: &Gpu, progress: Progress) -> Result<Report> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let block = Block::random(2, 15.0, 0.1, &mut random);
    let mut uniform =
        |count| -> Vec<f32> { (0..count).map(|_| random.random_range(-1.0..1.0)).collect() };
    let chunks = Chunk::split(gpu, uniform(4 * ROWS).as_chunks().0, &uniform(ROWS));
    let stored = Matrix::upload(gpu, &uniform(ROWS * FEATURES), FEATURES);
    let (square, result) = (stored.top(FREQUENCIES), Matrix::zeros(gpu, ROWS / 4, FREQUENCIES));
    let adam = Adam::new(gpu, &gpu.upload(&uniform(PARAMETERS)), 1e-3);
    let (weights, convolved) =
        (gpu.upload(&uniform(LAYER.length())), SHEET.zeros(gpu, LAYER.outputs));
    let picture = gpu.upload(uniform(SHEET.positions() * LAYER.inputs).as_chunks().0);
    let (input, convolution) = ((SHEET, &picture), 2 * SHEET.places() * LAYER.length());
    let factors = Factors::new(gpu, FREQUENCIES, SYSTEMS, 1);
    // Any entries below 1 make a positive definite matrix under this shift.
    let shift = Shift { fixed: FEATURES as f32, of_trace: 0.0 };

    let step = Step::new(gpu, &block, &chunks, 1e-5);
    let mut first_pass = Program::new(gpu);
    let designs = step.record_warp(&mut first_pass)?;
    step.record_solve(&mut first_pass, Passes::Two)?;
    first_pass.run()?;
    let normal = Total::of_chunk(&result.buffer, 0);

    // A symmetric product is credited with its lower half only.
    let (gram_flops, cube) = (ROWS * FEATURES * (FEATURES + 1), FEATURES.pow(3));
    let cases: [(&str, usize, &str, Record); 13] = [
        ("warp", ROWS, "row", &|program| step.record_warp(program).map(drop)),
        ("Gram, of the basis", gram_flops, "FLOP", &|program| {
            step.regression.accumulate(program, &designs, false)
        }),
        ("whitening and Gram, of the basis", 2 * gram_flops, "FLOP", &|program| {
            step.regression.accumulate(program, &designs, true)
        }),
        ("Gram, of stored features", gram_flops, "FLOP", &|program| {
            gram(program, stored.as_features(), [ROWS / 4, FREQUENCIES], normal)
        }),
        ("product", 2 * ROWS * FEATURES * FEATURES, "FLOP", &|program| {
            let operands = stored.as_left(false).with(square.as_right(false));
            Product::new(ROWS / 4, FREQUENCIES, FREQUENCIES).store(
                program,
                operands,
                &result.buffer,
            )
        }),
        ("Cholesky factor and inverse", SYSTEMS * cube * 2 / 3, "FLOP", &|program| {
            factors.factor(program, &stored.buffer, 0, shift)
        }),
        ("Cholesky solve", SYSTEMS * 2 * FEATURES * FEATURES, "FLOP", &|program| {
            factors.solve(program, (&stored.buffer, 0), 0..=0, &gpu.zeros(SYSTEMS * FEATURES))
        }),
        ("adjoint of solve, basis and warp", ROWS, "row", &|program| {
            step.record_gradient(program, Passes::Two, &result.buffer)
        }),
        ("convolution", convolution, "FLOP", &|program| {
            LAYER.forward(program, &weights, input, Convolution::storing(&convolved))
        }),
        ("its adjoint in the input", convolution, "FLOP", &|program| {
            LAYER.backward(program, &weights, input, Convolution::storing(&convolved))
        }),
        ("its adjoint in the weights", convolution, "FLOP", &|program| {
            LAYER.add_gradient(program, input, &convolved, &weights)
        }),
        ("Adam", PARAMETERS, "weight", &|program| adam.step(program)),
        ("evaluation of a block", ROWS, "row", &|program| {
            block.adding(gpu, &chunks, 1.0, false).map(|it| *program = it)
        }),
    ];
    let mut report = Report::new(
        "kernels",
        &format!(
            "Kernel rates on {ROWS} rows of {FEATURES} features, on {SYSTEMS} systems, and on 200 x 200 x 32 channels."
        ),
        &["kernel", "microseconds", "per second", "per CPU-second"],
    );
    for (index, (name, work, unit, record)) in cases.iter().enumerate() {
        let (seconds, cpu_seconds) = time(gpu, record)?;
        let rate = *work as f64 / seconds;
        let cpu_rate =
            (gpu.adapter().kind == AdapterKind::Software).then(|| *work as f64 / cpu_seconds);
        let text = |rate: f64| match *unit {
            "FLOP" => format!("{:.1} GFLOP", rate / 1e9),
            _ => format!("{:.1} million {unit}s", rate / 1e6),
        };
        report.push(
            &[name.to_string(), format!("{:.0}", seconds * 1e6), text(rate), cpu_rate.map_or("-".into(), text)],
            json!({ "kernel": name, "seconds": seconds, "unit": unit, "per_second": rate, "per_cpu_second": cpu_rate }),
        );
        progress.report((index + 1) as f64 / cases.len() as f64);
    }
    Ok(report)
}

/// The wall and processor seconds of one run, after a run that compiles.
fn time<'gpu>(gpu: &'gpu Gpu, record: Record<'_, 'gpu>) -> Result<(f64, f64)> {
    let mut program = Program::new(gpu);
    record(&mut program)?;
    program.run()?;
    let mut runs = 1;
    loop {
        let (wall, processor) = (Instant::now(), ProcessTime::now());
        program.repeat(runs, Progress::SILENT)?;
        let seconds = wall.elapsed().as_secs_f64();
        if seconds > SECONDS_EACH / 2.0 {
            return Ok((seconds / runs as f64, processor.elapsed().as_secs_f64() / runs as f64));
        }
        runs *= 2;
    }
}
