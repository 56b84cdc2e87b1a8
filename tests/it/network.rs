//! The baselines against f64.

use crate::support::*;
use vekua::network::{Kind, Network, Passes};
use vekua::ops::Chunk;

fn interpolate(nodes: &[f64], point: &[f64]) -> Vec<f64> {
    let side: usize = [64, 64, 32, 16][point.len() - 1];
    let mut features = vec![0.0; 16];
    for corner in 0..1usize << point.len() {
        let (mut node, mut weight) = (0, 1.0);
        for (axis, x) in point.iter().enumerate() {
            let position = (x + 1.0) / 2.0 * (side - 1) as f64;
            let index = position as usize + (corner >> axis & 1);
            node += index * side.pow(axis as u32);
            weight *= 1.0 - (position - index as f64).abs();
        }
        features.iter_mut().zip(&nodes[16 * node..]).for_each(|(sum, it)| *sum += weight * it);
    }
    features
}

fn predict(kind: Kind, network: &Network, weights: &[f64], point: &[f64]) -> f64 {
    let mut signal = if kind == Kind::Grid { interpolate(weights, point) } else { point.into() };
    for layer in network.layers() {
        let output = |to: usize| {
            let at =
                |from: usize| from / 4 * 4 * layer.outputs.next_multiple_of(4) + 4 * to + from % 4;
            let terms =
                signal.iter().enumerate().map(|(from, x)| x * weights[layer.offset + at(from)]);
            match (terms.sum::<f64>() + weights[layer.biases() + to], kind) {
                (sum, _) if layer.outputs == 1 => sum,
                (sum, Kind::Siren) => (30.0 * sum).sin(),
                (sum, Kind::Grid) => sum.max(0.0),
            }
        };
        signal = (0..layer.outputs).map(output).collect();
    }
    signal[0]
}

#[test]
fn predictions_match_f64_and_gradients_match_finite_differences() {
    let cases =
        [(Kind::Siren, 1, 3), (Kind::Siren, 4, 131), (Kind::Grid, 1, 133), (Kind::Grid, 3, 130)];
    for (kind, dims, rows) in cases {
        let mut random = seeded(rows as u64);
        let mut network = Network::random(kind, dims, &mut random);
        let layers = network.layers();
        network.weights[..layers[0].offset].iter_mut().for_each(|feature| *feature *= 1e4);
        let (points, values) = (unit_points(&mut random, rows, dims), uniform(&mut random, rows));
        let predictions = |weights: &[f64]| -> Vec<f64> {
            points
                .iter()
                .map(|point| predict(kind, &network, weights, &widen(&point[..dims])))
                .collect()
        };
        let weights = widen(&network.weights);
        for gpu in &tunings() {
            let blank = Chunk::split(gpu, &points, &vec![0.0; rows]);
            network.add_to(gpu, &blank).unwrap();
            assert_close(
                &widen(&Chunk::gather(gpu, &blank).unwrap()),
                &predictions(&weights),
                2e-5,
                "values",
            );

            let chunks = Chunk::split(gpu, &points, &values);
            let gradient = gpu.zeros(weights.len());
            run(gpu, |program| {
                Passes::new(gpu, &network, &chunks).record_gradient(program, &gradient).unwrap();
            });
            let gradient = widen(&gpu.download(&gradient).unwrap());
            let groups = layers
                .iter()
                .flat_map(|it| [it.offset..it.biases(), it.biases()..it.biases() + it.outputs]);
            for group in groups.chain((kind == Kind::Grid).then_some(0..layers[0].offset)) {
                // Padding, and nodes that no sample touches, have no gradient to compare.
                let live: Vec<usize> = group.clone().filter(|&at| gradient[at] != 0.0).collect();
                let indices: Vec<usize> =
                    live.iter().copied().step_by(live.len() / 6 + 1).collect();
                let loss = |weights: &[f64]| mean_square(&predictions(weights), &widen(&values));
                let found: Vec<f64> = indices.iter().map(|&at| gradient[at]).collect();
                let expected = finite_differences(&weights, &indices, 1e-7, loss);
                assert_close(&found, &expected, 2e-4, &format!("{kind:?} {group:?}"));
            }
        }
    }
}

#[test]
fn both_baselines_learn_a_smooth_curve() {
    let points: Vec<f64> = (0..300).map(|at| f64::from(at) / 100.0).collect();
    let values: Vec<f64> = points.iter().map(|x| (3.0 * x).sin()).collect();
    let samples = vekua::Samples::new(&points, 1, &values).unwrap();
    for method in [vekua::Method::Siren, vekua::Method::Grid] {
        let options = vekua::FitOptions { method, steps: Some(1000), ..Default::default() };
        let model = vekua::fit(gpu(), &samples, &options).unwrap().model;
        assert_close(&model.evaluate(gpu(), &points).unwrap(), &values, 0.03, &method.to_string());
    }
}
