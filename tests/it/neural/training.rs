//! Training, and what it leaves on disk.

use super::{brief, trained, under};
use crate::command::Desk;
use crate::support::gpu;
use std::time::Duration;
use vekua::bench::multiwavelet::true_error;
use vekua::{Pde, Weights};

/// Of a rollout whose exact solution is known. One that diverges is as wrong as can be.
fn error_of(weights: Weights) -> f64 {
    let exact = "exp(-13*t)*sin(2*x+1)*cos(3*y)";
    let sides = ["left", "right", "top"]
        .map(|side| format!("boundary.{side}.value = '{exact}'; "))
        .concat();
    let scene = format!(
        "equation = 'heat'; size = [1, 1]; end_time = 0.1; material.diffusivity = 1; cells = [9, 9]
         initial.u = '{exact}'; {sides} boundary.bottom = 'insulated'; output.frames = 2"
    );
    let run = under(gpu(), &scene, Some(weights));
    run.map_or(1.0, |run| true_error(gpu(), &run, [1, 2], &[("u", exact, 1.0)]).unwrap())
}

#[test]
fn a_short_training_lowers_the_true_error_of_a_rollout() {
    let [before, after] = [1, 250].map(|steps| error_of(trained(gpu(), &brief(Pde::Heat, steps))));
    assert!(after < 0.01 && after < before / 10.0, "{before}, then {after}");
}

#[test]
fn a_training_that_is_killed_resumes_to_the_very_same_weights() {
    // A visit to the small pool waits for the last one, and one to the larger does not.
    [6, 9].into_iter().for_each(resumes_with_a_pool_of);
}

fn resumes_with_a_pool_of(pool: usize) {
    let desk = Desk::new();
    let settings = format!("--steps 100 --cells 8x7 --pool {pool} --trials 0 --seed 3");
    desk.refuses("train wave -o cut --resume", &["cut.checkpoint", "afresh"]);
    let mut child = std::process::Command::new(env!("CARGO_BIN_EXE_vekua"))
        .current_dir(desk.path(""))
        .args(format!("train wave -o cut {settings}").split(' '))
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    while !desk.path("cut.checkpoint").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(Weights::load(desk.path("cut.checkpoint")).unwrap().card().equation, Pde::Wave);
    desk.refuses(&format!("train wave -o cut {settings}"), &["--resume"]);
    desk.refuses("train wave -o cut --resume --seed 4", &["other settings", "--seed 3"]);

    let card = desk.json("train wave -o cut --resume");
    let command = card["command"].as_str().unwrap();
    desk.json(command.strip_prefix("vekua ").unwrap());
    let [cut, whole] =
        ["cut", "wave.safetensors"].map(|it| vekua::formats::read_archive(&desk.path(it)).unwrap());
    assert_eq!(cut.tensors, whole.tensors);
    let (header, rows) = desk.table("cut.losses.csv");
    assert_eq!((&*header, rows.len(), rows[19][0]), ("step,seconds,per_pass,per_stage", 20, 100.0));
    assert!(desk.path("cut.losses.png").exists() && !desk.path("cut.checkpoint").exists());
}

#[test]
fn settings_that_cannot_work_are_refused() {
    for (flags, cause) in [
        ("heat --width 30", "multiple of 4"),
        ("heat --steps 0", "1 or more"),
        ("heat --rate NaN", "rate"),
        ("wave --cells 2x9", "4 to 512"),
        ("wave --cells 200x200 --batch 50", "limit"),
        ("flow --loss paper", "energy"),
    ] {
        Desk::new().refuses(&format!("train {flags} -o weights"), &[cause]);
    }
}

#[test]
fn weights_of_format_version_1_still_open_and_step() {
    let stored = |name: &str| {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/models");
        Weights::load(format!("{folder}/version-1-{name}.safetensors")).unwrap()
    };
    assert!(error_of(stored("heat")) < 1e-3);
    let exact = "exp(-0.2*t)*sin(x)*cos(y)";
    let velocity = format!("['{exact}', '-exp(-0.2*t)*cos(x)*sin(y)']");
    let sides = ["left", "right", "bottom", "top"]
        .map(|it| format!("boundary.{it}.velocity = {velocity}; "));
    let scene = format!(
        "equation = 'flow'; size = [1, 1]; end_time = 3; material.viscosity = 0.1; cells = [6, 6]
         output.frames = 1; {}",
        sides.concat()
    );
    let run = under(gpu(), &scene, Some(stored("flow"))).unwrap();
    assert!(true_error(gpu(), &run, [1], &[("vx", exact, 1.0)]).unwrap() < 1e-3);
}
