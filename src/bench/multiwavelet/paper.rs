//! The paper's Examples 1 to 4, and its Tables 1 to 3.
//!
//! Its residuals are also zero for a field of zeros, so each table adds the true error.

use super::flows::{self, DIAMETER, VISCOSITY};
use super::{run_once, true_error};
use crate::bench::Report;
use crate::math::Expression;
use crate::{Gpu, Result, Scene, Simulation};
use glam::DVec2;
use serde_json::json;
use std::f64::consts::{PI, TAU};

const EXAMPLE_3: &str = "exp(-2*pi^2*t)*sin(pi*x)*sin(pi*y)";
const EXAMPLE_4: &str = "x^2+y^2/2+3*t";
/// Those of the paper's baseline, Spline-PINN, on a square of 200 with steps of 1.
const STIFFNESS: f64 = 10.0;
const DAMPING: f64 = 0.1;

/// The rows of Table 3 that symmetry leaves: x, y, shifted Legendre's error and the network's.
const TABLE_3: [[f64; 4]; 6] = [
    [0.1, 0.1, 7.414e-6, 3.822e-8],
    [0.1, 0.3, 1.963e-5, 3.780e-8],
    [0.1, 0.5, 2.421e-5, 3.765e-8],
    [0.3, 0.3, 5.130e-5, 3.672e-8],
    [0.3, 0.5, 6.347e-5, 3.631e-8],
    [0.5, 0.5, 7.839e-5, 3.580e-8],
];

/// The same value on every side.
fn everywhere(value: &str) -> String {
    ["left", "right", "bottom", "top"]
        .map(|side| format!("boundary.{side}.value = '{value}'\n"))
        .concat()
}

fn heat(gpu: &Gpu, exact: &str, keys: &str) -> Result<(Simulation, f64)> {
    let text = format!(
        "equation = 'heat'\nsize = [1, 1]\ncells = [4, 4]\ntime_step = 0.005\n{keys}\n\
         material.diffusivity = 1\ninitial.u = '{exact}'\noutput.frames = 1"
    );
    let run = run_once(gpu, &Scene::parse(&text)?)?;
    let error = true_error(gpu, &run, [1], &[("u", exact, 1.0)])?;
    Ok((run, error))
}

/// The run on 4 x 4 cells, and its relative error at t = 1.
pub fn example_3(gpu: &Gpu) -> Result<(Simulation, f64)> {
    heat(gpu, EXAMPLE_3, "end_time = 1")
}

/// The relative error at t = 0.1, on 4 x 4 cells.
pub fn example_4(gpu: &Gpu) -> Result<f64> {
    Ok(heat(gpu, EXAMPLE_4, &format!("end_time = 0.1\n{}", everywhere(EXAMPLE_4)))?.1)
}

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

/// A quantity at some points in five frames around one: its value there, and its rate of change.
fn around(
    run: &Simulation,
    probe: &crate::Probe,
    frame: usize,
    quantity: &str,
) -> Result<Vec<[f64; 2]>> {
    let values =
        (frame - 2..=frame + 2).map(|it| probe.read(it, quantity)).collect::<Result<Vec<_>>>()?;
    let interval = run.frames().times()[1];
    let at = |point: usize| {
        let [a, b, now, c, d] = std::array::from_fn(|frame| f64::from(values[frame][point]));
        [now, (8.0 * (c - b) - (d - a)) / (12.0 * interval)]
    };
    Ok((0..values[0].len()).map(at).collect())
}

/// Example 1: a damped plane wave, driven by its own values on the sides and on a disc.
pub(super) fn table_1(gpu: &Gpu) -> Result<Report> {
    let frequency = 0.3;
    let squared = DVec2::new(frequency * frequency, DAMPING * frequency) / STIFFNESS;
    let [wavenumber, decay] =
        (DVec2::from_angle(squared.to_angle() / 2.0) * squared.length().sqrt()).into();
    let (envelope, phase) = (
        format!("exp(-{decay}*(0.8*x+0.6*y))"),
        format!("({frequency}*t-{wavenumber}*(0.8*x+0.6*y))"),
    );
    let exact = format!("{envelope}*sin{phase}");
    let scene = Scene::parse(&format!(
        "equation = 'wave'\nsize = [200, 200]\ncells = [25, 25]\nend_time = 100\ntime_step = 1\n{}\
         material = {{ speed = {}, damping = {DAMPING} }}\n\
         initial = {{ u = '{exact}', v = '{frequency}*{envelope}*cos{phase}' }}\n\
         [[obstacle]]\ncircle = {{ center = [70, 80], radius = 25 }}\nboundary.value = '{exact}'",
        everywhere(&exact),
        STIFFNESS.sqrt()
    ))?;
    let run = run_once(gpu, &scene)?;
    let inside: Vec<[f64; 2]> = scene.spread_points(10_000).map(Into::into).collect();
    let rim: Vec<[f64; 2]> = (0..150)
        .map(|it| {
            (DVec2::new(70.0, 80.0) + 25.0 * DVec2::from_angle(TAU * f64::from(it) / 150.0)).into()
        })
        .collect();
    let sides = (0..200)
        .map(|it| f64::from(it) + 0.5)
        .flat_map(|it| [[0.0, it], [200.0, it], [it, 0.0], [it, 200.0]]);
    let walls: Vec<[f64; 2]> = sides.chain(rim).collect();
    let (probe, on_walls) = (run.frames().at(gpu, &inside)?, run.frames().at(gpu, &walls)?);
    let (given, mut losses) =
        (Expression::parse(&exact, &["x", "y", "t"])?, [const { Vec::new() }; 4]);
    for frame in (5..99).step_by(3) {
        let (u, v) = (around(&run, &probe, frame, "u")?, around(&run, &probe, frame, "v")?);
        for (([_, u_t], [v, v_t]), laplacian) in
            u.into_iter().zip(v).zip(probe.read(frame, "laplacian")?)
        {
            losses[0].push(u_t - v);
            losses[1].push(v_t - STIFFNESS * f64::from(laplacian) + DAMPING * v);
        }
        for (&[x, y], found) in walls.iter().zip(on_walls.read(frame, "u")?) {
            let given = given.evaluate(&[x, y, frame as f64]);
            losses[2].push(f64::from(found) - given);
            losses[3].push(given);
        }
    }
    let [l_u, l_v, l_b, zero_l_b] =
        losses.map(|residuals| mean(residuals.into_iter().map(|it| it * it)));
    let caption = "Table 1: mean squared residuals of a damped wave, with stiffness 10, damping 0.1 and steps of 1 on a \
                   square of 200. Ours is a driven plane wave of amplitude 1 on 25 x 25 cells; the paper's field is not known.";
    let mut report =
        Report::new("table_1", caption, &["method", "L_u", "L_v", "L_b", "true error"]);
    push(&mut report, "paper: Spline Net, order 1", &[8.511e-2, 1.127e-2, 1.425e-3, f64::NAN]);
    push(&mut report, "paper: Spline Net, order 2", &[5.294e-2, 6.756e-3, 1.356e-3, f64::NAN]);
    push(&mut report, "paper: PiLMWs-CNN", &[5.366e-9, 1.863e-5, 1.024e-3, f64::NAN]);
    push(
        &mut report,
        "vekua: Galerkin",
        &[l_u, l_v, l_b, true_error(gpu, &run, (5..=100).step_by(5), &[("u", &exact, 1.0)])?],
    );
    push(&mut report, "the zero field", &[0.0, 0.0, zero_l_b, 1.0]);
    Ok(report)
}

/// Example 2, for a run of the DFG cylinder with frames close enough to take differences of.
pub(super) fn table_2(gpu: &Gpu, run: &Simulation) -> Result<Report> {
    // The paper's unit of length is taken to be Spline-PINN's cell, a tenth of the diameter.
    let (unit, step) = (DIAMETER / 10.0, DIAMETER / 200.0);
    let offsets = [DVec2::ZERO, DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y];
    let points: Vec<[f64; 2]> = run
        .scene()
        .spread_points(10_000)
        .flat_map(|it| offsets.map(|by| (it + step * by).into()))
        .collect();
    let (probe, mut divergences, mut residuals) =
        (run.frames().at(gpu, &points)?, Vec::new(), Vec::new());
    for frame in (run.summary.frames * 7 / 8..run.summary.frames - 2).step_by(7) {
        let (vx, vy) = (around(run, &probe, frame, "vx")?, around(run, &probe, frame, "vy")?);
        let fields = probe.read_all(frame, &["vx", "vy", "p", "vorticity"])?;
        for first in (0..points.len()).step_by(offsets.len()) {
            let slope = |field: &[f32], at: usize| {
                f64::from(field[first + at] - field[first + at + 1]) / (2.0 * step)
            };
            let [x, y, p, vorticity] =
                std::array::from_fn(|it| DVec2::new(slope(&fields[it], 1), slope(&fields[it], 3)));
            let [velocity, rate] = [0, 1].map(|it| DVec2::new(vx[first][it], vy[first][it]));
            let residual = rate + DVec2::new(velocity.dot(x), velocity.dot(y)) + p
                - VISCOSITY * vorticity.perp();
            divergences.push(unit * (x.x + y.y).abs());
            residuals.push((unit * residual).length_squared());
        }
    }
    let worst = flows::shedding_errors(run).into_iter().map(f64::abs).fold(0.0, f64::max);
    let caption = "Table 2: the DFG cylinder at Re 100, on 86 x 16 cells. Ours is in tenths of the diameter, with mean inflow \
                   and density 1, by differences, which alone make the divergence other than zero. The true error is the \
                   worst of peak drag, peak lift and Strouhal number.";
    let mut report =
        Report::new("table_2", caption, &["method", "mean divergence", "L_p", "true error"]);
    push(&mut report, "paper: implicit PINN", &[1.855e-3, 1.465e-6, f64::NAN]);
    push(&mut report, "paper: Spline Net", &[7.492e-4, 9.04e-4, f64::NAN]);
    push(&mut report, "paper: PiLMWs-CNN", &[5.967e-6, 2.506e-6, f64::NAN]);
    push(&mut report, "vekua: Galerkin", &[mean(divergences), mean(residuals), worst]);
    push(&mut report, "the zero field", &[0.0, 0.0, 1.0]);
    Ok(report)
}

pub(super) fn table_3(gpu: &Gpu) -> Result<Report> {
    let (run, _) = example_3(gpu)?;
    let found = run.frames().at(gpu, &TABLE_3.map(|[x, y, ..]| [x, y]))?.read(1, "u")?;
    let header = [
        "x, y",
        "paper: shifted Legendre",
        "paper: PiLMWs-CNN",
        "the zero field",
        "vekua: Galerkin",
        "the same, relative",
    ];
    let mut report =
        Report::new("table_3", "Table 3: absolute errors of Example 3 at t = 1.", &header);
    for ([x, y, legendre, network], found) in TABLE_3.into_iter().zip(found) {
        let exact = (-2.0 * PI * PI).exp() * (PI * x).sin() * (PI * y).sin();
        let error = (f64::from(found) - exact).abs();
        push(&mut report, &format!("{x}, {y}"), &[legendre, network, exact, error, error / exact]);
    }
    Ok(report)
}
