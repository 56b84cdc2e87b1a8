//! `vekua train`, and `simulate --solver network`.

mod physics;
mod range;
mod training;

use crate::simulate::scene;
use crate::support::{self, gpu, tunings};
use vekua::bench::multiwavelet::pinn::Pinn;
use vekua::ops::{Convolution, Gradient, Sheet};
use vekua::{
    Gpu, Loss, Pde, Result, SimulateOptions, Simulation, Solver, TrainOptions, TrainingFiles,
    Weights,
};

/// A scene from lines that are parted by semicolons, under these weights or the shipped ones.
fn under(gpu: &Gpu, lines: &str, weights: Option<Weights>) -> Result<Simulation> {
    let mut options = SimulateOptions::default();
    options.solver = Solver::Network(weights);
    vekua::simulate_with(gpu, &scene(lines), &options, &|_| ())
}

#[track_caller]
fn network(lines: &str) -> Simulation {
    under(gpu(), lines, None).unwrap()
}

/// A training of a few tiny domains, whose error is not measured.
fn brief(equation: Pde, steps: usize) -> TrainOptions {
    let mut options = TrainOptions::new(equation);
    (options.steps, options.pool, options.trials, options.cells) = (steps, 12, 0, Some([8, 7]));
    options
}

fn trained(gpu: &Gpu, options: &TrainOptions) -> Weights {
    let folder = tempfile::tempdir().unwrap();
    vekua::train(gpu, options, &TrainingFiles::new(folder.path().join("weights")), &|_| ()).unwrap()
}

/// Runs every kernel of the networks, and of their baselines.
pub fn exercise() {
    let gpu = gpu();
    let mut paper = brief(Pde::Heat, 1);
    paper.loss = Loss::Paper;
    trained(gpu, &paper);
    trained(gpu, &brief(Pde::Flow, 1));
    let flow = "equation = 'flow'; size = [1, 1]; end_time = 0.01; material.viscosity = 1; output.frames = 1";
    let run = under(gpu, flow, None).unwrap();
    Pinn::train(gpu, &run, 1).unwrap();
    let (layer, sheet) = (
        Convolution { side: 3, inputs: 4, outputs: 4, offset: 0 },
        Sheet { size: [1, 1], count: 1 },
    );
    for gpu in &tunings() {
        let [input, output] = [(); 2].map(|()| sheet.tensor(gpu, 4));
        let ending = Convolution::storing(&output);
        support::run(gpu, |it| {
            layer.forward(it, &gpu.zeros(layer.length()), (sheet, &input), ending);
            layer.add_gradient(
                it,
                (sheet, &input),
                &output,
                &Gradient::new(gpu, layer.length(), 1),
            );
        });
    }
}
