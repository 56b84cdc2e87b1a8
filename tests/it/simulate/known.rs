//! Scenes with exact solutions, and neither cells nor a time step, meet their tolerance.

use super::{checked, last, lattice, once};
use crate::support::*;
use vekua::Simulation;
use vekua::bench::multiwavelet::true_error;

/// The run, once its true error is within the tolerance, and not far above its own estimate.
#[track_caller]
fn meets(lines: &str, exact: &[(&str, &str)]) -> Simulation {
    let run = checked(&lines.replace("EXACT", exact[0].1));
    let exact: Vec<_> = exact.iter().map(|&(name, formula)| (name, formula, 1.0)).collect();
    let error = true_error(gpu(), &run, (1..=run.summary.frames).step_by(3), &exact).unwrap();
    let (summary, estimate) = (&run.summary, run.summary.error_estimate.unwrap());
    println!(
        "{error:.1e} estimated as {estimate:.1e} on {:?} in {:.1} s",
        summary.cells, summary.seconds
    );
    assert!(!summary.missed_tolerance && summary.warnings.is_empty(), "{summary:?}");
    assert!(error <= summary.tolerance && error <= 2.0 * estimate + 1e-4, "{error:e}: {summary:?}");
    run
}

const HEAT: &str =
    "equation = 'heat'; material.diffusivity = 1; initial.u = 'EXACT'; output.frames = 25";
const EVERY_SIDE: &str = "boundary = { left.value = 'EXACT', right.value = 'EXACT', bottom.value = 'EXACT', top.value = 'EXACT' }";

#[test]
fn a_narrow_spot_of_heat_spreads() {
    let exact = "exp(-((x-0.4)^2+(y-0.55)^2)/(4*(t+1e-4)))/(t+1e-4)";
    meets(&format!("{HEAT}; size = [1, 1]; end_time = 0.003"), &[("u", exact)]);
}

#[test]
fn heat_leaves_an_insulated_disc_unchanged_but_for_its_mode() {
    let solid = "[[obstacle]]; circle = { center = [1, 1], radius = 0.9 }; outside = true; boundary = 'insulated'";
    let exact = "0.1 + j0(7.0155867/0.9*sqrt((x-1)^2+(y-1)^2)) * exp(-(7.0155867/0.9)^2*t)";
    meets(&format!("{HEAT}; size = [2, 2]; end_time = 0.05; {solid}"), &[("u", exact)]);
}

#[test]
fn heat_with_a_source_a_gradient_and_cooling_that_all_change() {
    let keys = "source.u = 'exp(x)*cos(3*y)*(20*cos(20*t) + 8*sin(20*t))'; \
                boundary.left.gradient = '-cos(3*y)*sin(20*t)'; boundary.bottom = 'insulated'; boundary.top.value = 'EXACT'; \
                boundary.right = { cooling = 4, ambient = '1.25*exp(x)*cos(3*y)*sin(20*t)' }";
    meets(
        &format!("{HEAT}; size = [2, 1]; end_time = 1; {keys}"),
        &[("u", "exp(x)*cos(3*y)*sin(20*t)")],
    );
}

#[test]
fn heat_round_a_cooled_pipe() {
    let solid = "[[obstacle]]; circle = { center = [0.5, 0.5], radius = 0.05 }; boundary = { cooling = 10, ambient = -2 }";
    let exact = "log(sqrt((x-0.5)^2+(y-0.5)^2)/0.05)";
    meets(&format!("{HEAT}; size = [1, 1]; end_time = 1; {EVERY_SIDE}; {solid}"), &[("u", exact)]);
}

#[test]
fn heat_at_a_reentrant_corner() {
    let solid = "[[obstacle]]; rectangle = { min = [0.43, -1], max = [2, 0.57] }";
    let exact =
        "((x-0.43)^2+(y-0.57)^2)^(1/3) * sin(2/3*(atan2(0.43-x+0.57-y, y-0.57+0.43-x) + 3*pi/4))";
    meets(
        &format!("{HEAT}; size = [1, 1]; end_time = 1; tolerance = 0.002; {EVERY_SIDE}; {solid}"),
        &[("u", exact)],
    );
}

#[test]
fn a_wave_in_a_triangle_for_thirty_periods() {
    let exact = "(sin(5*pi*x)*sin(2*pi*y) - sin(2*pi*x)*sin(5*pi*y)) * cos(sqrt(29)*pi*t)";
    let keys =
        "equation = 'wave'; size = [1, 1]; end_time = 11; material.speed = 1; initial.u = 'EXACT'";
    meets(&format!("{keys}; [[obstacle]]; polygon = [[0, 0], [1, 1], [0, 1]]"), &[("u", exact)]);
}

#[test]
fn a_damped_wave_dies_away() {
    let exact = "cos(3*pi*x)*sin(pi*y) * exp(-t) * cos(sqrt(40*pi^2-1)*t)";
    let keys = "equation = 'wave'; size = [1, 1]; end_time = 2; material = { speed = 2, damping = 2 }; \
                initial = { u = 'EXACT', v = '-EXACT' }; boundary = { left = 'insulated', right = 'insulated' }";
    meets(keys, &[("u", exact)]);
}

#[test]
fn a_pulse_enters_by_one_end_and_leaves_by_the_open_one() {
    let keys = "equation = 'wave'; size = [3, 0.5]; end_time = 0.012; material.speed = 340; \
                boundary = { left.value = 'EXACT', right = 'open', bottom = 'insulated', top = 'insulated' }";
    let run = meets(keys, &[("u", "exp(-((340*t-x-0.5)/0.12)^2)")]);
    assert!(last(&run, "u", &[[2.5, 0.2], [1.0, 0.1]]).iter().all(|left| left.abs() < 3e-3));
}

#[test]
fn a_ring_leaves_through_open_sides_and_stays_gone() {
    let open = "equation = 'wave'; material.speed = 1; boundary = { left = 'open', right = 'open', bottom = 'open', top = 'open' }";
    let ring = |centre: f64, keys: &str| {
        let distance = format!("((x-{centre})^2+(y-{centre})^2)/0.01");
        once(&format!(
            "{open}; size = [{0}, {0}]; initial.u = '(1-{distance})*exp(-{distance})'; {keys}",
            2.0 * centre
        ))
    };
    let keys = "end_time = 1.2; time_step = 0.02; output.frames = 6";
    let (small, large) = (
        ring(0.5, &format!("{keys}; cells = [10, 10]")),
        ring(1.2, &format!("{keys}; cells = [24, 24]")),
    );
    let history = |run: &Simulation, shift: f64| {
        let points: Vec<_> = lattice(30).iter().map(|at| at.map(|it| it + shift)).collect();
        let probe = run.frames().at(gpu(), &points).unwrap();
        widen(&(1..=6).flat_map(|frame| probe.read(frame, "u").unwrap()).collect::<Vec<_>>())
    };
    assert_close(&history(&small, 0.0), &history(&large, 0.7), 0.012, "the unbounded plane");
    let solid = "[[obstacle]]; polygon = [[0.15, 0.15], [0.85, 0.15], [0.85, 0.3], [0.25, 0.25], [0.2, 0.8]]; boundary = 'insulated'";
    let late = ring(0.5, &format!("end_time = 100; time_step = 0.2; cells = [7, 7]; {solid}"));
    assert!(last(&late, "u", &lattice(10)).iter().all(|u| u.is_nan() || u.abs() < 1e-4));
}

#[test]
fn a_source_drives_a_wave_past_an_obstacle() {
    let keys = "equation = 'wave'; size = [1, 1]; end_time = 1.5; material.speed = 1; \
                source.u = 'sin(9*x+5*y) * (106*(1-cos(20*t)) + 400*cos(20*t))'";
    let solid = "[[obstacle]]; rectangle = { min = [0.3, 0.4], max = [0.6, 0.5] }; angle = 0.5; boundary.value = 'EXACT'";
    meets(&format!("{keys}; {EVERY_SIDE}; {solid}"), &[("u", "sin(9*x+5*y)*(1-cos(20*t))")]);
}

#[test]
fn a_force_drives_poiseuille_flow_between_open_ends() {
    let keys = "equation = 'flow'; size = [3, 1]; end_time = 2; material.viscosity = 0.1; source.force = [0.8, 0]; \
                boundary = { left = 'open', right = 'open' }";
    let run = meets(keys, &[("vx", "4*y*(1-y)"), ("vy", "0")]);
    assert!(
        last(&run, "p", &[[0.2, 0.5], [2.0, 0.9]]).iter().all(|pressure| pressure.abs() < 1e-3)
    );
}

#[test]
fn a_spinning_cylinder_drives_couette_flow() {
    let keys = "equation = 'flow'; size = [2, 2]; end_time = 1; material.viscosity = 0.05; \
                [[obstacle]]; circle = { center = [1, 1], radius = 0.9 }; outside = true; \
                [[obstacle]]; circle = { center = [1, 1], radius = 0.3 }; boundary.velocity = ['-8*(y-1)', '8*(x-1)']";
    let spin = "(0.81/((x-1)^2+(y-1)^2) - 1)";
    let run = meets(keys, &[("vx", &format!("-(y-1)*{spin}")), ("vy", &format!("(x-1)*{spin}"))]);
    // The pressure holds the fluid on its circles.
    let (rise, pressure) = (
        |r: f64| r * r / 2.0 - 1.62 * r.ln() - 0.328_05 / (r * r),
        last(&run, "p", &[[1.4, 1.0], [1.0, 0.2]]),
    );
    assert!(
        ((pressure[1] - pressure[0]) / (rise(0.8) - rise(0.4)) - 1.0).abs() < 0.02,
        "{pressure:?}"
    );
}

#[test]
fn a_force_swings_vortices_between_slip_walls_with_the_right_pressure() {
    let push = "(0.08*pi^2*cos(3*t) - 3*sin(3*t))";
    let keys = format!(
        "equation = 'flow'; size = [1, 1]; end_time = 2; material = {{ viscosity = 0.01, density = 3 }}; \
         source.force = ['{push}*sin(2*pi*x)*cos(2*pi*y)', '-{push}*cos(2*pi*x)*sin(2*pi*y)']; \
         boundary = {{ left = 'slip', right = 'slip', bottom = 'slip', top = 'slip' }}"
    );
    let run = meets(
        &keys,
        &[("vx", "cos(3*t)*sin(2*pi*x)*cos(2*pi*y)"), ("vy", "-cos(3*t)*cos(2*pi*x)*sin(2*pi*y)")],
    );
    for exact in [
        ("p", "0.75*cos(3*t)^2*(cos(4*pi*x)+cos(4*pi*y))", 1.0),
        ("vorticity", "4*pi*cos(3*t)*sin(2*pi*x)*sin(2*pi*y)", 1.0),
    ] {
        assert!(true_error(gpu(), &run, [0, 50, 100], &[exact]).unwrap() < 0.02, "{}", exact.0);
    }
}

#[test]
fn a_quickening_stream_carries_a_cylinder_and_pushes_it_like_the_fluid_it_displaces() {
    let keys = "equation = 'flow'; size = [2, 1]; end_time = 1; material = { viscosity = 0.01, density = 2 }; \
                boundary = { left.velocity = ['EXACT', 0], right = 'open', bottom = 'slip', top = 'slip' }; \
                [[obstacle]]; circle = { center = [0.8, 0.4], radius = 0.2 }; boundary.velocity = ['EXACT', 0]";
    let run = meets(keys, &[("vx", "1+t^2"), ("vy", "0")]);
    assert!(true_error(gpu(), &run, [10, 100], &[("p", "4*t*(2-x)", 1.0)]).unwrap() < 2e-3);
    let [along, across] = run.forces[0][run.summary.steps - 1];
    assert!(
        (along / (4.0 * 0.04 * std::f64::consts::PI) - 1.0).abs() < 5e-3 && across.abs() < 2e-3,
        "{along}, {across}"
    );
}
