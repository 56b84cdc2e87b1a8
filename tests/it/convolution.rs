//! Convolution, pooling and upsampling against f64, and their adjoints against finite differences.

use crate::support::*;
use nalgebra::DMatrix;
use vekua::Gpu;
use vekua::gpu::Tensor;
use vekua::ops::{Convolution, Filter, Gradient, Resampling, Sheet, Vector};

/// Every place of a sheet, with its position.
fn places(sheet: Sheet) -> impl Iterator<Item = ([usize; 2], usize, usize)> {
    let [columns, rows] = sheet.size;
    (0..sheet.places()).map(move |index| {
        let (place, grid) = ([index % columns, index / columns % rows], index / (columns * rows));
        (place, grid, sheet.position(place, grid))
    })
}

/// The same numbers, with zeros at the spare positions.
fn masked(sheet: Sheet, numbers: &[f32]) -> Vec<f64> {
    let (channels, mut kept) = (numbers.len() / sheet.positions(), vec![0.0; numbers.len()]);
    for at in places(sheet).flat_map(|(_, _, it)| it * channels..(it + 1) * channels) {
        kept[at] = numbers[at].into();
    }
    kept
}

fn random(sheet: Sheet, channels: usize, seed: u64) -> Vec<f64> {
    masked(sheet, &uniform(&mut seeded(seed), sheet.positions() * channels))
}

fn vectors(numbers: &[f64]) -> Vec<[f32; 4]> {
    numbers.as_chunks().0.iter().map(|vector| vector.map(|it| it as f32)).collect()
}

fn upload(gpu: &Gpu, numbers: &[f64]) -> Vector {
    gpu.upload(&vectors(numbers))
}

/// The adapter's own kind of tensor, as a part of a longer one.
fn tensor(gpu: &Gpu, numbers: &[f64]) -> Tensor {
    let part = gpu.tensor(5 + numbers.len() / 4).part(5..5 + numbers.len() / 4);
    gpu.write_tensor(&part, &vectors(numbers));
    part
}

fn download(gpu: &Gpu, tensor: &Tensor) -> Vec<f32> {
    gpu.download_tensor(tensor).unwrap().into_flattened()
}

fn convolved(layer: Convolution, sheet: Sheet, weights: &[f64], input: &[f64]) -> Vec<f64> {
    let mut output = vec![0.0; sheet.positions() * layer.outputs];
    for (([x, y], grid, position), tap) in
        places(sheet).flat_map(|it| (0..layer.side.pow(2)).map(move |tap| (it, tap)))
    {
        let under =
            [x + tap % layer.side, y + tap / layer.side].map(|it| it.wrapping_sub(layer.side / 2));
        if under[0] < sheet.size[0] && under[1] < sheet.size[1] {
            for (from, to) in
                (0..layer.inputs * layer.outputs).map(|it| (it / layer.outputs, it % layer.outputs))
            {
                output[position * layer.outputs + to] += weights[layer.weight(tap, from, to)]
                    * input[sheet.position(under, grid) * layer.inputs + from];
            }
        }
    }
    output
}

fn second_grid(sheet: Sheet, numbers: &[f64]) -> DMatrix<f64> {
    DMatrix::from_fn(4 * sheet.size[0], 4 * sheet.size[1], |x, y| {
        numbers[16 * sheet.position([x / 4, y / 4], 1) + 4 * (y % 4) + x % 4]
    })
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn convolution_matches_f64_and_both_its_adjoints_match_finite_differences() {
    // The first's inputs are summed in two uneven pieces. The last is too wide for a subgroup.
    let layers =
        [(3, 28, 4, [11, 7]), (1, 4, 36, [1, 2]), (3, 4, 20, [40, 18]), (3, 36, 36, [3, 2])];
    for (side, inputs, outputs, size) in layers {
        let (layer, sheet) =
            (Convolution { side, inputs, outputs, offset: 32 }, Sheet { size, count: 3 });
        let narrow = uniform(&mut seeded(0), 32 + layer.length());
        let (weights, input, slopes) =
            (widen(&narrow), random(sheet, inputs, 1), random(sheet, outputs, 2));
        let loss =
            |weights: &[f64], input: &[f64]| dot(&convolved(layer, sheet, weights, input), &slopes);
        let some_weights = Vec::from_iter((32..weights.len()).step_by(layer.length() / 11 + 1));
        let some_inputs = Vec::from_iter(
            places(sheet).step_by(sheet.places() / 13 + 1).map(|it| it.2 * inputs + it.2 % inputs),
        );
        let by_weights = finite_differences(&weights, &some_weights, 1e-3, |it| loss(it, &input));
        let by_input = finite_differences(&input, &some_inputs, 1e-3, |it| loss(&weights, it));
        let ([own, hardware], mut first_gradient) = (tunings(), None);
        for (gpu, shares) in [(&own, 1), (&own, 2), (&hardware, 1), (&in_tiles(), 1)] {
            let (stored, gradient) =
                (gpu.upload(&narrow), Gradient::new(gpu, narrow.len(), shares));
            let [read, given] = [&input, &slopes].map(|it| tensor(gpu, it));
            let [output, adjoint] = [outputs, inputs].map(|channels| sheet.tensor(gpu, channels));
            run(gpu, |program| {
                layer.forward(program, &stored, (sheet, &read), Convolution::storing(&output));
                layer.backward(program, &stored, (sheet, &given), Convolution::storing(&adjoint));
                layer.add_gradient(program, (sheet, &read), &given, &gradient);
            });
            let [output, adjoint] = [output, adjoint].map(|it| masked(sheet, &download(gpu, &it)));
            let picked =
                |all: &[f64], some: &[usize]| Vec::from_iter(some.iter().map(|&it| all[it]));
            assert_close(&output, &convolved(layer, sheet, &weights, &input), 1e-6, "output");
            assert_close(&picked(&adjoint, &some_inputs), &by_input, 1e-5, "in the input");
            let gradient = widen(&gradient.download(gpu).unwrap());
            assert_close(&picked(&gradient, &some_weights), &by_weights, 1e-5, "in the weights");
            let first = first_gradient.get_or_insert_with(|| gradient.clone());
            assert_close(&gradient, first, 1e-5, "in every weight, by another kernel");
        }
    }
}

#[test]
fn resampling_is_the_product_with_its_matrices_and_their_transposes_are_its_adjoint() {
    let (from, to) = (Sheet { size: [3, 9], count: 2 }, Sheet { size: [8, 4], count: 2 });
    let matrices = [0, 1].map(|axis| {
        let (rows, columns) = (4 * to.size[axis], 4 * from.size[axis]);
        let full = matrix(&uniform(&mut seeded(3), rows * columns), columns);
        full.map_with_location(
            |row, column, it| if (row * columns / rows).abs_diff(column) < 5 { it } else { 0.0 },
        )
    });
    let resampled = |matrices: &[DMatrix<f64>; 2], numbers: &[f64], to: Sheet| {
        let result = to.zeros(gpu(), 16);
        run(gpu(), |it| {
            Resampling::new(gpu(), matrices).record(it, &upload(gpu(), numbers), &result);
        });
        widen(gpu().download(&result).unwrap().as_flattened())
    };
    let (source, slopes) = (random(from, 16, 4), random(to, 16, 5));
    let result = resampled(&matrices, &source, to);
    let wanted = &matrices[0] * second_grid(from, &source) * matrices[1].transpose();
    assert_close(second_grid(to, &result).as_slice(), wanted.as_slice(), 1e-6, "result");
    let adjoint = resampled(&matrices.each_ref().map(DMatrix::transpose), &slopes, from);
    assert_close(&[dot(&adjoint, &source)], &[dot(&slopes, &result)], 1e-5, "adjoint");
}

#[test]
fn a_filter_is_the_product_with_its_matrices_and_its_scale_on_either_side() {
    let sheet = Sheet { size: [3, 19], count: 2 };
    let matrices = sheet.size.map(|nodes| {
        let full = matrix(&uniform(&mut seeded(6), 16 * nodes * nodes), 4 * nodes);
        full.map_with_location(|i, j, it| if (i / 4).abs_diff(j / 4) <= 1 { it } else { 0.0 })
    });
    let (source, scale) = (random(sheet, 16, 7), random(sheet, 16, 8));
    let filtered = |grid: DMatrix<f64>| &matrices[0] * grid * matrices[1].transpose();
    let [grid, factors] = [&source, &scale].map(|it| second_grid(sheet, it));
    let wanted = [filtered(grid.component_mul(&factors)), filtered(grid).component_mul(&factors)];
    for gpu in &tunings() {
        let (filter, result) = (Filter::new(gpu, sheet, &matrices).unwrap(), sheet.tensor(gpu, 16));
        for (record, wanted) in [Filter::after_scaling, Filter::before_scaling].iter().zip(&wanted)
        {
            run(gpu, |it| {
                record(&filter, it, [&tensor(gpu, &source), &tensor(gpu, &scale), &result]);
            });
            let found = widen(&download(gpu, &result));
            assert_close(second_grid(sheet, &found).as_slice(), wanted.as_slice(), 1e-6, "result");
            assert_eq!(masked(sheet, &Vec::from_iter(found.iter().map(|&it| it as f32))), found);
        }
    }
}
