//! The shipped networks, against exact solutions and the solver.

use super::network;
use crate::simulate::{last, lattice, once};
use crate::support::*;
use std::f64::consts::PI;
use vekua::bench::multiwavelet::{networks, pinn::Pinn, shifted, true_error};
use vekua::stepper::train::trial::{self, Trial};
use vekua::{Pde, Weights};

#[test]
fn a_damped_wave_in_a_disc_keeps_its_exact_mode() {
    let (shape, rate) = ("j0(5.520078110*sqrt((x-1.1)^2+(y-1.1)^2))", 5.520_078_11_f64);
    let frequency = (rate * rate - 0.01).sqrt();
    let run = network(&format!(
        "equation = 'wave'; size = [2.2, 2.2]; end_time = 5; material = {{ speed = 1, damping = 0.2 }}
         initial = {{ u = '{shape}', v = '-0.1*{shape}' }}; output.frames = 10; cells = [11, 11]
         [[obstacle]]; circle = {{ center = [1.1, 1.1], radius = 1 }}; outside = true"
    ));
    let exact = format!("{shape}*exp(-0.1*t)*cos({frequency}*t)");
    let error = true_error(gpu(), &run, 1..=10, &[("u", &exact, 1.0)]).unwrap();
    assert!(error < 0.05, "{error}");
    assert!(last(&run, "u", &[[0.1, 0.1]])[0].is_nan());
}

#[test]
fn heat_in_any_units_follows_given_values_past_a_moving_solid() {
    let exact = "300+4e3*exp(-2e-3*t)*sin(20*x)*cos(40*y)+0.5*t";
    let sides = ["left", "right", "top"]
        .map(|side| format!("boundary.{side}.value = '{exact}'; "))
        .concat();
    let run = network(&format!(
        "equation = 'heat'; size = [0.1, 0.08]; end_time = 400; material.diffusivity = 1e-6; output.frames = 4
         initial.u = '{exact}'; source.u = 0.5; {sides} boundary.bottom = 'insulated'; cells = [10, 8]
         [[obstacle]]; rectangle = {{ min = [0.02, 0.03], max = [0.04, 0.05] }}; boundary.value = '{exact}'
         shift = ['1e-4*t', 0]; angle = 't/400'"
    ));
    let error = true_error(gpu(), &run, 1..=4, &[("u", exact, 1.0)]).unwrap();
    assert!(error < 0.01, "{error}");
    let [left, entered] = last(&run, "u", &[[0.03, 0.04], [0.07, 0.04]])[..] else { panic!() };
    assert!(left.is_finite() && entered.is_nan());
}

#[test]
fn a_cylinder_that_spins_in_a_round_tank_that_turns_makes_couette_flow() {
    let run = network(
        "equation = 'flow'; size = [2.2, 2.2]; end_time = 1; material.viscosity = 0.03; output.frames = 1
         cells = [16, 16]; [[obstacle]]; circle = { center = [1.1, 1.1], radius = 1 }; outside = true
         boundary.velocity = ['y-1.1', '1.1-x']
         [[obstacle]]; circle = { center = [1.1, 1.1], radius = 0.5 }; angle = '2*t'",
    );
    let spin = "(1/((x-1.1)^2+(y-1.1)^2)-2)";
    let exact = [("vx", &*format!("(1.1-y)*{spin}"), 1.0), ("vy", &format!("(x-1.1)*{spin}"), 1.0)];
    let error = true_error(gpu(), &run, [1], &exact).unwrap();
    assert!(error < 0.05, "{error}");
}

#[test]
fn a_cylinder_that_speeds_up_under_gravity_feels_its_added_mass_and_its_buoyancy() {
    let run = network(
        "equation = 'flow'; size = [2.2, 2.2]; end_time = 0.2; material = { viscosity = 0.001, density = 2 }
         source.force = [0, -3]; cells = [18, 18]; output.frames = 2; time_step = 0.005
         [[obstacle]]; circle = { center = [1.1, 1.1], radius = 1 }; outside = true
         [[obstacle]]; circle = { center = [1.1, 1.1], radius = 0.4 }; shift = ['t^2/2', 0]",
    );
    let ([x, y], displaced) = (run.forces[1][run.summary.steps - 1], 2.0 * PI * 0.16);
    // Potential flow's added mass, and the boundary layer's drag to first order in its thickness.
    let layer = 8.0 * (0.001 * 0.2 / PI).sqrt() / 0.4 * 1.064 / (0.84 * 0.84);
    assert_close(&[x], &[-displaced * (1.16 / 0.84 + layer)], 0.05, "added mass");
    assert_close(&[y], &[3.0 * displaced], 0.02, "buoyancy");
    assert!(run.forces[0][0][0].is_nan() && run.summary.warnings[0].contains("obstacle 1"));
}

#[test]
fn both_solvers_find_the_pressure_drop_over_a_block_with_sharp_corners() {
    let scene =
        "equation = 'flow'; size = [6, 1]; end_time = 0.005; material.viscosity = 1; cells = [96, 16]
         boundary = { left.velocity = ['4*y*(1-y)', 0], right = 'open' }; output.frames = 1
         [[obstacle]]; rectangle = { min = [2, -1], max = [2.5, 0.4] }";
    for run in [once(scene), network(scene)] {
        let ends = last(&run, "p", &[[0.5, 0.5], [4.0, 0.25]]);
        // By cubic Taylor-Hood elements that are refined towards the corners.
        assert_close(&[ends[0] - ends[1]], &[57.2], 0.05, run.summary.solver);
    }
}

#[test]
fn an_unseen_scene_of_each_equation_stays_near_the_solver() {
    for (equation, steps, target) in
        [(Pde::Wave, 20.0, 0.05), (Pde::Heat, 20.0, 0.05), (Pde::Flow, 40.0, 0.1)]
    {
        let (scene, weights) =
            (trial::scene(equation, 99, steps), Weights::shipped(equation).unwrap());
        let error = Trial::new(gpu(), &scene, &scene).unwrap().error(gpu(), &weights).unwrap();
        assert!(error < target, "{equation:?}: {error}");
        assert!(weights.card().typical_error.is_some_and(|it| it < target));
    }
}

#[test]
fn the_hermite_networks_step_the_same_scene_less_accurately() {
    let scene = "equation = 'wave'; size = [1, 1]; end_time = 1; material.speed = 1; cells = [4, 4]
         initial.u = 'sin(5*pi*x)*sin(3*pi*y)'; output.frames = 5; time_step = 0.02";
    let exact = [("u", "sin(5*pi*x)*sin(3*pi*y)*cos(sqrt(34)*pi*t)", 1.0)];
    let error = |weights| {
        true_error(gpu(), &super::under(gpu(), scene, Some(weights)).unwrap(), 1..=5, &exact)
            .unwrap()
    };
    let errors = Vec::from_iter(networks::entrants(Pde::Wave).unwrap().into_iter().map(error));
    assert!(
        errors[0] < 0.02 && errors[0] < errors[2] && errors[2] < errors[1] && errors[1] < 0.7,
        "{errors:?}"
    );
}

#[test]
fn the_global_legendre_baseline_is_as_accurate_as_the_paper_says() {
    let found = shifted::example_3(&[[0.5, 0.5]])[0];
    assert!((found - (-2.0 * PI * PI).exp()).abs() < 1e-4, "{found}");
}

#[test]
fn the_implicit_pinn_learns_the_inflow() {
    let solver = once(
        "equation = 'flow'; size = [2.2, 0.41]; end_time = 1; material.viscosity = 0.1; cells = [16, 3]
         boundary = { left.velocity = ['6*y*(0.41-y)/0.41^2', 0], right = 'open' }; output.frames = 1",
    );
    let misfit = |steps| {
        let fields = Pinn::train(gpu(), &solver, steps)
            .unwrap()
            .fields(gpu(), &[[0.0, 0.205]], 0.5)
            .unwrap();
        (fields[0][0] - 1.5).abs()
    };
    let [before, after] = [0, 100].map(misfit);
    assert!(after < 0.5 * before, "{before}, {after}");
}

#[test]
fn a_wave_that_the_network_solves_slowly_gets_more_passes_and_stays_bounded() {
    // With three passes, a ripple grows in the corner between the insulated sides.
    let run = network(
        "equation = 'wave'; size = [7.8, 8.2]; end_time = 42; time_step = 0.7; cells = [8, 8]; material.speed = 1
         boundary = { right = 'insulated', top = 'insulated' }; output.frames = 1
         initial.u = 'sin(pi*x/15.6)*sin(pi*y/16.4)'",
    );
    let exact = "sin(pi*x/15.6)*sin(pi*y/16.4)*cos(pi*t*sqrt(15.6^-2+16.4^-2))";
    let error = true_error(gpu(), &run, [1], &[("u", exact, 1.0)]).unwrap();
    assert!(error < 0.01, "{error}");
}

#[test]
fn short_steps_after_a_jump_between_insulated_sides_are_solved() {
    let run = network(
        "equation = 'heat'; size = [1, 1]; end_time = 0.00625; material.diffusivity = 1; output.frames = 1
         boundary = { top.value = 1, left = 'insulated', right = 'insulated' }",
    );
    let depths = [0.02, 0.1, 0.2, 0.3];
    let exact = depths.map(|depth| libm::erfc(depth / (2.0 * 0.00625_f64.sqrt())));
    assert_close(&last(&run, "u", &depths.map(|depth| [0.01, 1.0 - depth])), &exact, 0.02, "u");
}

#[test]
fn very_short_steps_on_long_cells_stay_bounded_after_jumps() {
    let common =
        "size = [0.67, 1]; cells = [8, 8]; output.frames = 1; initial.u = 'x*y'; end_time = 0.004
         time_step = 0.0004; boundary.left = 'insulated'; boundary.bottom = 'insulated'";
    for keys in [
        "equation = 'heat'; material.diffusivity = 1",
        "equation = 'wave'; material.speed = 1; boundary.top.value = 'step(t-0.001)'",
    ] {
        let points = Vec::from_iter(lattice(30).into_iter().map(|[x, y]| [0.67 * x, y]));
        let values = last(&network(&format!("{common}; {keys}")), "u", &points);
        assert!(values.iter().all(|it| it.abs() < 1.2), "{keys}");
    }
}
