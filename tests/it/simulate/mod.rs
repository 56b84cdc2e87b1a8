//! `vekua simulate`, and the library beneath it.

mod basis;
mod benchmarks;
mod cases;
mod command;
mod geometry;
mod kernels;
mod known;

use crate::support::gpu;
use vekua::bench::multiwavelet::{by_differences, run_once};
use vekua::{Gpu, Scene, Simulation};

/// A scene from lines that are parted by semicolons.
#[track_caller]
pub fn scene(lines: &str) -> Scene {
    Scene::parse(&lines.replace(';', "\n")).unwrap()
}

#[track_caller]
pub fn once(lines: &str) -> Simulation {
    run_once(gpu(), &scene(lines)).unwrap()
}

#[track_caller]
fn checked(lines: &str) -> Simulation {
    vekua::simulate(gpu(), &scene(lines)).unwrap()
}

/// A quantity at some points in the last frame.
pub fn last(run: &Simulation, quantity: &str, points: &[[f64; 2]]) -> Vec<f64> {
    let probe = run.frames().at(gpu(), points).unwrap();
    crate::support::widen(&probe.read(run.summary.frames, quantity).unwrap())
}

/// The centres of `side` by `side` squares that fill the unit square.
pub fn lattice(side: usize) -> Vec<[f64; 2]> {
    let centre = |index: usize| (index as f64 + 0.5) / side as f64;
    (0..side * side).map(|at| [centre(at % side), centre(at / side)]).collect()
}

/// Runs every kernel of the simulator.
pub fn exercise(gpu: &Gpu) {
    let common = "size = [1, 1]; end_time = 0.1; cells = [24, 20]; output.frames = 1";
    let solid = "[[obstacle]]; circle = { center = [0.5, 0.5], radius = 0.2 }";
    for keys in [
        "equation = 'heat'; material.diffusivity = 1; source.u = 'j0(x)*t'; boundary.left.gradient = 1",
        "equation = 'wave'; material.speed = 1; initial.u = 'tanh(x)^y'; boundary.left = 'open'",
        "equation = 'flow'; material.viscosity = 1; source.force = ['y', 0]; boundary.left = 'open'",
    ] {
        let run = run_once(gpu, &scene(&format!("{common}; {keys}; {solid}"))).unwrap();
        run.frames().at(gpu, &[[0.1, 0.1]]).unwrap();
    }
    by_differences(gpu, 16).unwrap();
}
