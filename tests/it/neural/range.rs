//! What each solver refuses, and what the command says of a network's run.

use crate::command::Desk;
use vekua::data::Values;
use vekua::{Pde, Weights, formats};

const HEAT: &str = "equation = 'heat'; size = [1, 1]; end_time = 0.02; material.diffusivity = 1; output.frames = 2";
const WAVE: &str = "equation = 'wave'; size = [1, 1]; end_time = 1; material.speed = 1";
const FLOW: &str = "equation = 'flow'; size = [2, 1]; end_time = 1; boundary.right = 'open'";
const DISC: &str = "[[obstacle]]; circle = { center = [0.5, 0.5], radius = 0.2 }";

fn desk(lines: &str) -> Desk {
    let desk = Desk::new();
    desk.write("scene.toml", lines.replace(';', "\n"));
    desk
}

#[test]
fn a_scene_beyond_the_network_is_refused_with_the_solver_that_takes_it() {
    let stream = format!("{FLOW}; boundary.left.velocity = [1, 0]");
    for (lines, cause) in [
        (format!("{WAVE}; boundary.left = 'open'"), "boundary.left"),
        (format!("{HEAT}; boundary.top.cooling = 2"), "cooling"),
        (format!("{HEAT}; {DISC}; boundary = 'insulated'"), "obstacle[1]"),
        (format!("{HEAT}; cells = [30, 8]"), "as long as wide"),
        (format!("{HEAT}; cells = [300, 300]"), "65536"),
        (
            format!(
                "{HEAT}; cells = [8, 8]; [[obstacle]]; rectangle = {{ min = [0.2, 0.5], max = [0.8, 0.51] }}"
            ),
            "wide",
        ),
        (HEAT.replace("0.02", "1e6"), "end_time"),
        (format!("{stream}; material.viscosity = 1e-4; {DISC}"), "Reynolds number is 4000"),
        (format!("{FLOW}; boundary.left = 'open'; material.viscosity = 1"), "closed sides"),
    ] {
        desk(&lines)
            .refuses("simulate scene.toml -o out --solver network", &[cause, "--solver galerkin"]);
    }
}

#[test]
fn motion_that_cannot_work_is_refused() {
    let flow = format!("{FLOW}; material.viscosity = 1; {DISC}");
    for (lines, cause) in [
        (format!("{HEAT}; {DISC}; shift = ['x*t', 0]"), "without x and y"),
        (format!("{HEAT}; {DISC}; angle = 'log(t)'"), "obstacle[1].angle"),
        (format!("{WAVE}; {DISC}; shift = ['2*t', 0]"), "as fast as the waves"),
        (format!("{flow}; shift = ['-t', 0]"), "reaches the domain's sides"),
        (format!("{flow}; angle = 't'; boundary.velocity = [0, 1]"), "its own velocity"),
    ] {
        desk(&lines).refuses("simulate scene.toml -o out --solver network", &[cause]);
    }
    desk(&format!("{HEAT}; {DISC}; angle = 't'"))
        .refuses("simulate scene.toml -o out", &["obstacle[1]", "--solver network"]);
}

#[test]
fn the_summary_says_that_a_network_made_it_and_how_well() {
    let desk = desk(&format!(
        "{HEAT}; output.probes = [[0.5, 0.5]]; {DISC}; boundary.value = 1; shift = ['12*t', 0]"
    ));
    let summary = desk.json("simulate scene.toml -o out --solver network");
    let typical = Weights::shipped(Pde::Heat).unwrap().card().typical_error;
    assert_eq!(
        (summary["solver"].as_str(), summary["typical_error"].as_f64()),
        (Some("network"), typical)
    );
    let (_, rows) = desk.table("out/probes.csv");
    assert!(rows[0][1].is_nan() && (0.5..1.0).contains(&rows[2][1]), "{rows:?}");
}

#[test]
fn weights_of_the_wrong_kind_are_refused_and_bad_ones_stop_with_an_error() {
    let desk = desk(&format!("{HEAT}; initial.u = 'x*y'"));
    Weights::shipped(Pde::Wave).unwrap().save(desk.path("wave")).unwrap();
    desk.refuses("simulate scene.toml -o out --weights wave", &["step wave, not heat"]);
    desk.refuses(
        "simulate scene.toml -o out --weights wave --solver galerkin",
        &["--solver network"],
    );
    desk.refuses("simulate scene.toml -o out --weights scene.toml", &["scene.toml", "vekua train"]);

    Weights::shipped(Pde::Heat).unwrap().save(desk.path("heat")).unwrap();
    let mut archive = formats::read_archive(&desk.path("heat")).unwrap();
    let Values::F32(last) = &mut archive.tensors.get_mut("field3").unwrap().values else {
        panic!()
    };
    last.iter_mut().for_each(|weight| *weight *= -4.0);
    formats::write_archive(&desk.path("heat"), &archive).unwrap();
    desk.refuses("simulate scene.toml -o out --weights heat", &["diverged"]);
    assert!(!desk.path("out/summary.json").exists());
}
