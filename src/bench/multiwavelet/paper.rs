//! The paper's Tables 1 to 3, and its curves of the residuals in time.
//!
//! Its residuals are also zero for a field of zeros, so each table adds the true error.

use super::examples::{self, DAMPING, DISC, STIFFNESS};
use super::flows::{self, DIAMETER, VISCOSITY};
use super::networks::{entrants, name};
use super::pinn::Pinn;
use super::{chart, run_once, shifted, true_error};
use crate::bench::Report;
use crate::math::Expression;
use crate::plot::{Panel, Series, Style};
use crate::stepper::train::trial;
use crate::{Gpu, Pde, Progress, Result, Scene, Simulation, Weights};
use glam::DVec2;
use serde_json::json;
use std::f64::consts::{PI, TAU};

/// About as long as the flow network's training takes.
const PINN_STEPS: usize = 6000;

/// The rows of Table 3 that symmetry leaves: x, y, shifted Legendre's error and the network's.
const TABLE_3: [[f64; 4]; 6] = [
    [0.1, 0.1, 7.414e-6, 3.822e-8],
    [0.1, 0.3, 1.963e-5, 3.780e-8],
    [0.1, 0.5, 2.421e-5, 3.765e-8],
    [0.3, 0.3, 5.130e-5, 3.672e-8],
    [0.3, 0.5, 6.347e-5, 3.631e-8],
    [0.5, 0.5, 7.839e-5, 3.580e-8],
];

/// Adds a row of figures, of which NaN is one that the paper does not give.
fn push(report: &mut Report, name: &str, figures: &[f64]) {
    let text = |figure: &f64| if figure.is_nan() { "-".into() } else { format!("{figure:.3e}") };
    let cells: Vec<String> = [name.into()].into_iter().chain(figures.iter().map(text)).collect();
    report.push(&cells, json!({ "row": name, "figures": figures }));
}

fn mean(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = numbers
        .into_iter()
        .filter(|it| !it.is_nan())
        .fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    sum / count
}

/// The middle one of five values that are evenly spaced, and the rate of change there.
fn around(values: [f32; 5], interval: f64) -> [f64; 2] {
    let [a, b, now, c, d] = values.map(f64::from);
    [now, (8.0 * (c - b) - (d - a)) / (12.0 * interval)]
}

/// The solver's run of a scene and each network's, with their names.
fn runs(gpu: &Gpu, scene: &Scene) -> Result<Vec<(&'static str, Simulation)>> {
    let entrants = entrants(scene.physics().into())?;
    let networks = entrants
        .iter()
        .map(|weights| Ok((name(weights), trial::run(gpu, scene, weights, Progress::SILENT)?)));
    [run_once(gpu, scene).map(|run| ("Galerkin", run))].into_iter().chain(networks).collect()
}

/// Example 1.
pub(super) fn table_1(gpu: &Gpu) -> Result<(Report, Panel)> {
    let caption = "Table 1: mean squared residuals of a damped wave, with stiffness 10, damping 0.1 and steps of 1 on a \
                   square of 200. Ours is a driven plane wave of amplitude 1 on 25 x 25 cells; the paper's field is not known.";
    let mut report =
        Report::new("table_1", caption, &["method", "L_u", "L_v", "L_b", "true error"]);
    push(&mut report, "paper: Spline Net, order 1", &[8.511e-2, 1.127e-2, 1.425e-3, f64::NAN]);
    push(&mut report, "paper: Spline Net, order 2", &[5.294e-2, 6.756e-3, 1.356e-3, f64::NAN]);
    push(&mut report, "paper: PiLMWs-CNN", &[5.366e-9, 1.863e-5, 1.024e-3, f64::NAN]);
    let ((scene, exact), mut curves, mut zero_l_b) = (examples::example_1()?, Vec::new(), 0.0);
    for (name, run) in runs(gpu, &scene)? {
        let losses = wave_losses(gpu, &run, &Expression::parse(&exact, &["x", "y", "t"])?)?;
        let [_, l_u, l_v, l_b, given] =
            std::array::from_fn(|it| mean(losses.iter().map(|row| row[it])));
        let error = true_error(gpu, &run, (5..=100).step_by(5), &[("u", &exact, 1.0)])?;
        push(&mut report, &format!("vekua: {name}"), &[l_u, l_v, l_b, error]);
        let points = losses.iter().map(|row| [row[0], row[2]]).collect();
        curves.push(Series { name: name.into(), points, style: Style::Line });
        zero_l_b = given;
    }
    push(&mut report, "the zero field", &[0.0, 0.0, zero_l_b, 1.0]);
    Ok((report, chart("Example 1", ["t", "L_v"], curves)))
}

/// At some frames: the time, the three losses, and the mean square of what the walls are given.
fn wave_losses(gpu: &Gpu, run: &Simulation, given: &Expression) -> Result<Vec<[f64; 5]>> {
    let inside: Vec<[f64; 2]> = run.scene().spread_points(10_000).map(Into::into).collect();
    let rim = (0..150)
        .map(|it| (DISC.0 + DISC.1 * DVec2::from_angle(TAU * f64::from(it) / 150.0)).into());
    let sides = (0..200)
        .map(|it| f64::from(it) + 0.5)
        .flat_map(|it| [[0.0, it], [200.0, it], [it, 0.0], [it, 200.0]]);
    let walls: Vec<[f64; 2]> = sides.chain(rim).collect();
    let (probe, on_walls) = (run.frames().at(gpu, &inside)?, run.frames().at(gpu, &walls)?);
    let at_frame = |frame: usize| {
        let near = (frame - 2..=frame + 2).map(|it| probe.read_all(it, &["u", "v", "laplacian"]));
        let (near, time) = (near.collect::<Result<Vec<_>>>()?, frame as f64);
        let residuals = |point: usize| {
            let [[_, u_t], [v, v_t], [laplacian, _]] = [0, 1, 2]
                .map(|field| around(std::array::from_fn(|it| near[it][field][point]), 1.0));
            [u_t - v, v_t - STIFFNESS * laplacian + DAMPING * v]
        };
        let [l_u, l_v] =
            [0, 1].map(|it| mean((0..inside.len()).map(|point| residuals(point)[it].powi(2))));
        let given = || walls.iter().map(|&[x, y]| given.evaluate(&[x, y, time]));
        let misfits =
            given().zip(on_walls.read(frame, "u")?).map(|(given, found)| f64::from(found) - given);
        Ok([time, l_u, l_v, mean(misfits.map(|it| it * it)), mean(given().map(|it| it * it))])
    };
    (5..99).step_by(3).map(at_frame).collect()
}

/// The velocity's parts and the pressure at some points, in a frame.
type Flow<'a> = &'a dyn Fn(usize) -> Result<Vec<Vec<f32>>>;

/// The paper's unit of length is taken to be Spline-PINN's cell, a tenth of the diameter.
const UNIT: f64 = DIAMETER / 10.0;
/// Slopes and curvatures are differences between a point and these neighbours.
const STEP: f64 = DIAMETER / 100.0;
const STENCIL: [DVec2; 5] = [DVec2::ZERO, DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y];

/// Example 2.
pub(super) fn table_2(gpu: &Gpu) -> Result<(Report, Panel)> {
    let caption = "Table 2: the DFG cylinder at Re 100 on 86 x 16 cells, from t = 7 to 8. Ours is in tenths of the diameter, \
                   with mean inflow and density 1, by differences, which alone give a stream function any divergence. \
                   The velocity's error is from the solver's, and the forces' is the worst of peak drag, peak lift and \
                   Strouhal number.";
    let header = ["method", "mean divergence", "L_p", "velocity's error", "forces' error"];
    let mut report = Report::new("table_2", caption, &header);
    push(&mut report, "paper: implicit PINN", &[1.855e-3, 1.465e-6, f64::NAN, f64::NAN]);
    push(&mut report, "paper: Spline Net", &[7.492e-4, 9.04e-4, f64::NAN, f64::NAN]);
    push(&mut report, "paper: PiLMWs-CNN", &[5.967e-6, 2.506e-6, f64::NAN, f64::NAN]);
    let scene = flows::cylinder(1.0, "end_time = 8\ncells = [86, 16]\noutput.frames = 800")?;
    let open = scene.spread_points(5000).map(|it| STENCIL.map(|by| it + STEP * by));
    let open = open.filter(|stencil| stencil.iter().all(|&it| scene.is_open_at(it)));
    let points: Vec<[f64; 2]> = open.flatten().map(Into::into).collect();
    let (runs, mut curves) = (runs(gpu, &scene)?, Vec::new());
    let (times, reference) = (runs[0].1.frames().times(), runs[0].1.frames().at(gpu, &points)?);
    let mut enter = |name: &str, flow: Flow, first: usize, forces: f64| -> Result<()> {
        let mut rows = Vec::new();
        for frame in (first..times.len() - 2).step_by(12) {
            let (wanted, found) =
                (reference.read_all(frame, &["vx", "vy"])?.concat(), flow(frame)?.concat());
            let misfit = mean(wanted.iter().zip(found).map(|(a, b)| f64::from(a - b).powi(2)));
            let [divergence, l_p] = flow_losses(flow, frame, times[1])?;
            rows.push([
                times[frame],
                divergence,
                l_p,
                misfit,
                mean(wanted.iter().map(|&it| f64::from(it * it))),
            ]);
        }
        let late =
            |column: usize| mean(rows.iter().filter(|row| row[0] > 7.0).map(|row| row[column]));
        push(
            &mut report,
            &format!("vekua: {name}"),
            &[late(1), late(2), (late(3) / late(4)).sqrt(), forces],
        );
        let points = rows.iter().map(|row| [row[0], row[2]]).collect();
        curves.push(Series { name: name.into(), points, style: Style::Line });
        Ok(())
    };
    for (name, run) in &runs {
        let (probe, errors) = (run.frames().at(gpu, &points)?, flows::shedding_errors(run));
        let worst = errors.into_iter().map(f64::abs).fold(0.0, f64::max);
        enter(name, &|frame| probe.read_all(frame, &["vx", "vy", "p"]), 7, worst)?;
    }
    let pinn = Pinn::train(gpu, &runs[0].1, PINN_STEPS)?;
    enter("implicit PINN", &|frame| pinn.fields(gpu, &points, times[frame]), 703, f64::NAN)?;
    push(&mut report, "the zero field", &[0.0, 0.0, 1.0, 1.0]);
    Ok((report, chart("Example 2", ["t", "L_p"], curves)))
}

/// The mean divergence, and the mean squared residual of momentum.
fn flow_losses(flow: Flow, frame: usize, interval: f64) -> Result<[f64; 2]> {
    let near = (frame - 2..=frame + 2).map(flow).collect::<Result<Vec<_>>>()?;
    let at_point = |first: usize| {
        let [vx, vy, p] = [0, 1, 2].map(|field| {
            let [own, right, left, up, down] =
                std::array::from_fn(|it| f64::from(near[2][field][first + it]));
            let [_, rate] = around(std::array::from_fn(|it| near[it][field][first]), interval);
            let laplacian = (right + left + up + down - 4.0 * own) / (STEP * STEP);
            (own, DVec2::new(right - left, up - down) / (2.0 * STEP), rate - VISCOSITY * laplacian)
        });
        let velocity = DVec2::new(vx.0, vy.0);
        let residual = DVec2::new(vx.2 + velocity.dot(vx.1), vy.2 + velocity.dot(vy.1)) + p.1;
        [UNIT * (vx.1.x + vy.1.y).abs(), (UNIT * residual).length_squared()]
    };
    let losses = Vec::from_iter((0..near[0][0].len()).step_by(STENCIL.len()).map(at_point));
    Ok([0, 1].map(|it| mean(losses.iter().map(|pair| pair[it]))))
}

/// Example 3.
pub(super) fn table_3(gpu: &Gpu) -> Result<Report> {
    let (scene, points) = (examples::scene_3()?, TABLE_3.map(|[x, y, ..]| [x, y]));
    let last = |run: Simulation| run.frames().at(gpu, &points)?.read(1, "u");
    let galerkin = last(run_once(gpu, &scene)?)?;
    let network = last(trial::run(gpu, &scene, &Weights::shipped(Pde::Heat)?, Progress::SILENT)?)?;
    let header = [
        "x, y",
        "paper: shifted Legendre",
        "paper: PiLMWs-CNN",
        "the zero field",
        "vekua: shifted Legendre",
        "vekua: network",
        "vekua: Galerkin",
    ];
    let caption = format!(
        "Table 3: absolute errors of Example 3 at t = 1. Ours have {} polynomials an axis, or 4 x 4 cells.",
        shifted::TERMS
    );
    let mut report = Report::new("table_3", &caption, &header);
    for (row, global) in shifted::example_3(&points).into_iter().enumerate() {
        let [x, y, their_legendre, their_network] = TABLE_3[row];
        let exact = (-2.0 * PI * PI).exp() * (PI * x).sin() * (PI * y).sin();
        let ours =
            [0.0, global, network[row].into(), galerkin[row].into()].map(|it| (it - exact).abs());
        push(
            &mut report,
            &format!("{x}, {y}"),
            &[&[their_legendre, their_network], &ours[..]].concat(),
        );
    }
    Ok(report)
}
