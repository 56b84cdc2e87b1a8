//! Derivatives against finite differences of the same model, and inversion against known answers.

use crate::command::Desk;
use crate::support::*;
use std::f64::consts::PI;
use vekua::Quantity::{Derivative, Laplacian, SecondDerivative, Value};
use vekua::bench::{TASKS, curvature_error, wavenumber_error};
use vekua::{Equation, FitOptions, Method, Model, Samples};

/// Each quantity against the slope of the one below it, in units that differ along each axis.
fn check(model: &Model, places: &[f64], step: f64, tolerance: f64, what: &str) {
    let at = |quantity, axis: usize, by: f64| {
        let moved = places
            .iter()
            .enumerate()
            .map(|(at, x)| (x + if at % 2 == axis { by } else { 0.0 }) * UNITS[at % 2]);
        model.evaluate_with(gpu(), &moved.collect::<Vec<_>>(), &[quantity]).unwrap()
    };
    let slope = |quantity, axis: usize| -> Vec<f64> {
        let pairs = at(quantity, axis, step).into_iter().zip(at(quantity, axis, -step));
        pairs.map(|(after, before)| (after - before) / (2.0 * step * UNITS[axis])).collect()
    };
    for (a, b) in [(0, 0), (0, 1), (1, 1)] {
        assert_close(&at(Derivative(b), 0, 0.0), &slope(Value, b), tolerance, what);
        assert_close(
            &at(SecondDerivative(a, b), 0, 0.0),
            &slope(Derivative(a), b),
            tolerance,
            what,
        );
    }
    let sums = slope(Derivative(0), 0).into_iter().zip(slope(Derivative(1), 1)).map(|(a, b)| a + b);
    assert_close(&at(Laplacian, 0, 0.0), &sums.collect::<Vec<_>>(), tolerance, what);
}

const UNITS: [f64; 2] = [30.0, 70.0];

#[test]
fn derivatives_are_those_of_the_field_inside_and_outside_the_samples() {
    let ring = |p: &[f64]| 3.0 + (-p[0] * p[0]).exp() * (14.0 * (p[0] - 1.4).hypot(p[1])).sin();
    let cases: [(Field, FitOptions, &str); 4] = [
        (ridges, FitOptions::default(), "patches"),
        (ring, FitOptions::default(), "waves"),
        (|p| 1.0 + ridges(p), FitOptions { log: true, ..FitOptions::default() }, "logarithm"),
        (
            ridges,
            FitOptions {
                method: Method::Paper,
                steps: Some(5),
                ridge: Some(0.1),
                ..FitOptions::default()
            },
            "paper",
        ),
    ];
    for (field, options, what) in cases {
        let known = Known::scattered(field, 1200, 2, 0.02);
        let points: Vec<f64> =
            known.points.iter().zip(UNITS.iter().cycle()).map(|(x, unit)| x * unit).collect();
        let model = vekua::fit(gpu(), &Samples::new(&points, 2, &known.values).unwrap(), &options)
            .unwrap()
            .model;
        let inside = known.tests().0;
        check(&model, &inside, 6e-4, 3e-3, what);
        check(&model, &inside.iter().map(|x| 3.0 * x).collect::<Vec<_>>(), 6e-4, 3e-3, what);
    }
}

#[test]
fn task_c_gives_its_second_derivative_and_helmholtz_its_wavenumber() {
    let (task, options) = (&TASKS[2], FitOptions::default());
    let model = vekua::fit(gpu(), &task.draw(0).unwrap(), &options).unwrap().model;
    assert!(
        curvature_error(gpu(), task, &model, &task.test_grid().unwrap().points(0..200)).unwrap()
            < 0.04
    );
    let error = wavenumber_error(gpu(), &options).unwrap();
    assert!(error < 0.01, "{error}");
}

/// The relative error of `k`, from samples with noise of 5% of the field's spread.
fn recovered(
    u: impl Fn(&[f64]) -> f64,
    dims: usize,
    equation: &Equation,
    k: impl Fn(&[f64]) -> f64,
) -> vekua::Result<f64> {
    let clean = Known::scattered(&u, 1000, dims, 0.0).values;
    let spread = mean_square(&clean, &[clean.iter().sum::<f64>() / 1000.0; 1000]).sqrt();
    let known = Known::scattered(u, 3000 * dims, dims, 0.05 * spread);
    let (model, points) =
        (vekua::invert(gpu(), &known.fit().model, equation)?.model, known.tests().0);
    Ok(relative_error(
        &model.evaluate(gpu(), &points)?,
        &points.chunks(dims).map(k).collect::<Vec<_>>(),
    ))
}

#[test]
fn helmholtz_is_inverted_in_two_and_three_dimensions() {
    // A conformal map w = z + z^2 / 8 carries plane waves to a medium with k = 10 |dw/dz|.
    let bent = |p: &[f64]| {
        let (re, im) = (p[0] + (p[0] * p[0] - p[1] * p[1]) / 8.0, p[1] + p[0] * p[1] / 4.0);
        (8.0 * re + 6.0 * im).sin() + 0.7 * (10.0 * im).cos()
    };
    let error =
        recovered(bent, 2, &Equation::Helmholtz, |p| 10.0 * (1.0 + p[0] / 4.0).hypot(p[1] / 4.0))
            .unwrap();
    assert!(error < 0.03, "{error}");
    let standing = |p: &[f64]| (2.0 * p[0]).cos() * (3.0 * p[1]).sin() * (6.0 * p[2]).sin();
    assert!(recovered(standing, 3, &Equation::Helmholtz, |_| 7.0).unwrap() < 0.03);
}

fn diffusion(source: Option<&str>, edge_k: Option<&str>) -> Equation {
    Equation::Diffusion { source: source.map(Into::into), edge_k: edge_k.map(Into::into) }
}

#[test]
fn diffusion_is_inverted_from_an_edge_or_from_a_peak() {
    let k = |p: &[f64]| 1.0 / (1.0 - p[0] + 0.5 * p[0] * p[0]);
    // All of k hangs on the slope of u at one end, so noise tells far more than at a peak.
    let known = Known::scattered(|p| p[0] - 0.5 * p[0] * p[0] + p[0].powi(3) / 6.0, 3000, 1, 0.007);
    let found = vekua::invert(gpu(), &known.fit().model, &diffusion(None, Some("0.4"))).unwrap();
    let points = known.tests().0;
    let error = relative_error(
        &found.model.evaluate(gpu(), &points).unwrap(),
        &points.chunks(1).map(k).collect::<Vec<_>>(),
    );
    assert!(
        error < 0.05 && error < 3.0 * found.uncertainty,
        "1-D from an edge: {error}, {}",
        found.uncertainty
    );
    let source = diffusion(Some("(1 + x^2) * 4 * cos(2*x) + 4 * x * sin(2*x)"), None);
    let error = recovered(|p| (2.0 * p[0]).cos(), 1, &source, |p| 1.0 + p[0] * p[0]).unwrap();
    assert!(error < 0.05, "1-D with a peak: {error}");

    let hill = |p: &[f64]| (PI / 2.0 * p[0]).cos() * (PI / 2.0 * p[1]).cos();
    let source =
        "(2 + x) * pi^2 / 2 * cos(pi*x/2) * cos(pi*y/2) + pi / 2 * sin(pi*x/2) * cos(pi*y/2)";
    let error = recovered(hill, 2, &diffusion(Some(source), None), |p| 2.0 + p[0]).unwrap();
    assert!(error < 0.05, "2-D with a peak: {error}");

    let slope = |p: &[f64]| p[0] + 0.25 * p[1] * p[1];
    let (source, k) = ("-exp(x/2 - y/3) * (1 - y/6)", "exp(x/2 - y/3)");
    let error =
        recovered(slope, 2, &diffusion(Some(source), Some(k)), |p| (p[0] / 2.0 - p[1] / 3.0).exp())
            .unwrap();
    assert!(error < 0.05, "2-D from an edge: {error}");
}

#[test]
fn what_the_data_leave_undetermined_is_refused() {
    let refusal = |u: fn(&[f64]) -> f64, equation| {
        recovered(u, 1, &equation, |_| 1.0).unwrap_err().to_string()
    };
    assert!(refusal(|p| p[0].exp(), diffusion(Some("-1"), None)).contains("--edge-k"));
    assert!(refusal(|p| p[0].exp(), diffusion(None, None)).contains("undetermined"));
    assert!(refusal(|p| (2.0 * p[0]).cosh(), Equation::Helmholtz).contains("no positive k"));
    assert!(refusal(|_| 1.0, Equation::Helmholtz).contains("undetermined"));
}

#[test]
fn the_command_leaves_time_out_of_the_laplacian_and_the_inversion() {
    let desk = Desk::new();
    let row = |p: &[f32]| format!("{},{},{}\n", p[0], p[1], (8.0 * p[0] - 5.0 * p[1]).sin());
    desk.write(
        "wave.csv",
        format!("x,t,u\n{}", uniform(&mut seeded(0), 3000).chunks(2).map(row).collect::<String>()),
    );
    desk.write("at.csv", "x,t\n0.1,0\n");
    desk.json("fit wave.csv --time t -o wave.model");
    desk.json("eval wave.model --at at.csv --derivative T --derivative x,t --derivative laplacian --std -o out.csv");
    let ((header, rows), (sin, cos)) = (desk.table("out.csv"), 0.8f64.sin_cos());
    assert_eq!(header, "x,t,u,u_t,u_xt,u_laplacian,u_std");
    assert_close(
        &rows[0],
        &[0.1, 0.0, sin, -5.0 * cos, 40.0 * sin, -64.0 * sin, 0.0],
        1e-4,
        "columns",
    );

    desk.json("invert wave.model --equation helmholtz -o k.model");
    desk.json("eval k.model --grid 3 -o k.csv");
    assert_close(&[desk.table("k.csv").1[1][1]], &[8.0], 1e-4, "k");
    desk.refuses("eval k.model --grid 3 --std -o k.csv", &["no uncertainty"]);
    desk.json("render wave.model --frames 3 --std -o wave.gif");
    assert!(desk.read("wave.gif").starts_with(b"GIF89a"));
}
