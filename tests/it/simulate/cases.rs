//! Inputs that break simulators, and their right answers.

use super::{checked, last, lattice, once, scene};
use crate::command::Desk;
use crate::support::*;
use image::{GrayImage, ImageBuffer, Luma, LumaA, Rgb, RgbImage};
use std::f64::consts::FRAC_1_SQRT_2;
use vekua::bench::multiwavelet::{flows, run_once};
use vekua::{Error, Scene};

const MODE: &str = "size = [1, 1]; initial.u = 'sin(pi*x)*sin(pi*y)'; output.frames = 5";
const INSULATED: &str = "boundary = { left = 'insulated', right = 'insulated', bottom = 'insulated', top = 'insulated' }";

#[track_caller]
fn refused(lines: &str, causes: &[&str]) {
    let outcome = Scene::parse(&lines.replace(';', "\n"))
        .and_then(|scene| vekua::simulate(gpu(), &scene).map(drop));
    let Err(Error::Input(message)) = outcome else { panic!("{lines}: {outcome:?}") };
    assert!(causes.iter().all(|cause| message.contains(cause)), "{lines}: {message}");
}

#[test]
fn heat_with_a_step_far_past_the_explicit_limit() {
    let run = checked(&format!(
        "equation = 'heat'; {MODE}; material.diffusivity = 1; end_time = 0.05; cells = [64, 64]; time_step = 0.01"
    ));
    assert_close(&last(&run, "u", &[[0.5, 0.5]]), &[0.3727], 1e-4, "centre");
    assert_eq!((run.summary.cells, run.summary.warnings.len()), ([64, 64], 0));
}

#[test]
fn a_wave_keeps_its_speed_at_any_resolution() {
    for cells in ["", "cells = [2, 2]", "cells = [5, 9]", "cells = [40, 40]"] {
        let run = checked(&format!(
            "equation = 'wave'; {MODE}; material.speed = 1; end_time = {FRAC_1_SQRT_2}; {cells}"
        ));
        assert_close(&last(&run, "u", &[[0.5, 0.5]]), &[-1.0], 2e-3, cells);
    }
}

#[test]
fn an_insulated_box_keeps_its_heat_for_ten_thousand_steps() {
    let run = once(&format!(
        "equation = 'heat'; size = [1, 1]; cells = [3, 4]; end_time = 10; time_step = 0.001; material.diffusivity = 0.01; \
         initial.u = 'step(0.5-x)*step(0.5-y)'; {INSULATED}"
    ));
    assert_eq!(run.summary.steps, 10_000);
    let values = last(&run, "u", &lattice(200));
    assert_close(&[values.iter().sum::<f64>() / values.len() as f64], &[0.25], 2e-5, "mean");
}

#[test]
fn narrow_patches_of_data_give_all_their_heat() {
    let sides = "right = 'insulated', bottom = 'insulated', top = 'insulated'";
    for keys in [
        format!("boundary = {{ left.gradient = '50*step(0.01-abs(y-0.413))', {sides} }}"),
        format!("source.u = '400*step(0.025-abs(x-0.313))*step(0.025-abs(y-0.717))'; {INSULATED}"),
        format!("source.u = '5*step(0.1-abs(t-0.313))'; {INSULATED}"),
    ] {
        let run = checked(&format!("{BOX}; output.frames = 1; {keys}"));
        let values = last(&run, "u", &lattice(100));
        assert_close(&[values.iter().sum::<f64>() / values.len() as f64], &[1.0], 0.01, &keys);
    }
}

#[test]
fn steps_far_longer_than_diffusion_takes_give_the_steady_state() {
    let long = "equation = 'heat'; size = [1, 1]; end_time = 1e6; material.diffusivity = 1; initial.u = 'step(0.5-x)'";
    assert_close(
        &last(&checked(&format!("{long}; {INSULATED}")), "u", &[[0.1, 0.2]]),
        &[0.5],
        0.005,
        "insulated",
    );
    let cooled = "boundary = { left = { cooling = 1e12, ambient = 2 }, bottom = 'insulated', top = 'insulated' }";
    assert_close(
        &last(&checked(&format!("{long}; {cooled}")), "u", &[[0.25, 0.2]]),
        &[1.5],
        1e-3,
        "cooled",
    );
}

#[test]
fn an_inlet_needs_a_way_out() {
    let inlet = "equation = 'flow'; size = [2, 1]; end_time = 1; material.viscosity = 0.1; boundary.left.velocity = ['sin(t)', 0]";
    refused(inlet, &["boundary.left", "no outlet"]);
    let dam =
        "boundary.right = 'open'; [[obstacle]]; rectangle = { min = [1, 0], max = [1.001, 1] }";
    refused(&format!("{inlet}; {dam}"), &["boundary.left", "no open boundary joins it"]);
    checked(&format!(
        "{inlet}; boundary.right.velocity = ['6*y*(1-y)*sin(t)', 0]; tolerance = 0.1"
    ));
    let slots = "boundary = { left.velocity = ['step(0.013-abs(y-0.3))', 0], top.velocity = [0, '2*step(0.0065-abs(x-1.21))'] }";
    scene(&format!(
        "equation = 'flow'; size = [2, 1]; end_time = 1; material.viscosity = 0.1; {slots}"
    ));
}

#[test]
fn nothing_passes_a_wall_one_pixel_thick() {
    let desk = Desk::new();
    type Line = fn(u32) -> u32;
    for (name, column) in
        [("straight", (|_| 100) as Line), ("diagonal", |row| row), ("slanted", |row| 60 + row / 3)]
    {
        let wall =
            GrayImage::from_fn(200, 200, |x, row| Luma([if x == column(row) { 0 } else { 255 }]));
        wall.save(desk.path("wall.png")).unwrap();
        for (keys, boundary, quantity) in [
            (
                "equation = 'heat'; material.diffusivity = 1; source.u = 'step(0.3-x)*step(0.5-y)'",
                "insulated",
                "u",
            ),
            (
                "equation = 'wave'; material.speed = 1; source.u = 'step(0.3-x)*step(0.5-y)'",
                "wall",
                "u",
            ),
            (
                "equation = 'flow'; material.viscosity = 0.1; boundary.left.velocity = [0, 'y*(1-y)']",
                "wall",
                "speed",
            ),
        ] {
            let text = format!(
                "{keys}; size = [1, 1]; end_time = 1; cells = [6, 6]; output.frames = 1; [[obstacle]]; image = 'wall.png'; boundary = '{boundary}'"
            );
            desk.write("scene.toml", text.replace(';', "\n"));
            let run = run_once(gpu(), &Scene::load(desk.path("scene.toml")).unwrap()).unwrap();
            let beyond = |row: u32| {
                [f64::from(column(row) + 2) / 200.0, 1.0 - (f64::from(row) + 0.5) / 200.0]
            };
            let far: Vec<_> = (5..190).map(beyond).chain([[0.9, 0.9]]).collect();
            assert!(last(&run, quantity, &far).iter().all(|&it| it == 0.0), "{name}: {keys}");
            assert!(last(&run, quantity, &[[0.02, 0.3]])[0].abs() > 1e-4);
        }
    }
}

#[test]
fn a_disc_is_the_same_obstacle_however_it_is_saved() {
    let (desk, side) = (Desk::new(), 96);
    let dark = |x: u32, row: u32| (f64::from(x) - 40.2).hypot(f64::from(row) - 30.6) < 20.0;
    let shade = |x, row| if dark(x, row) { 0 } else { u8::MAX };
    ImageBuffer::from_fn(side, side, |x, y| LumaA([0, !shade(x, y)]))
        .save(desk.path("clear.png"))
        .unwrap();
    ImageBuffer::from_fn(side, side, |x, y| Luma([257 * u16::from(shade(x, y))]))
        .save(desk.path("deep.png"))
        .unwrap();
    let colour = RgbImage::from_fn(side, side, |x, y| Rgb([shade(x, y); 3]));
    ["white.png", "photo.JPG"].iter().for_each(|name| colour.save(desk.path(name)).unwrap());
    let mut indexed =
        png::Encoder::new(std::fs::File::create(desk.path("palette.png")).unwrap(), side, side);
    indexed.set_color(png::ColorType::Indexed);
    indexed.set_palette(&[255, 255, 255, 20, 0, 90][..]);
    let indices: Vec<u8> = (0..side * side).map(|at| dark(at % side, at / side).into()).collect();
    indexed.write_header().unwrap().write_image_data(&indices).unwrap();

    let field = |solid: &str| {
        let text = format!(
            "equation = 'heat'; size = [96, 96]; end_time = 900; cells = [8, 8]; material.diffusivity = 1; output.frames = 1; [[obstacle]]; {solid}; boundary.value = 1"
        );
        desk.write("scene.toml", text.replace(';', "\n"));
        let run = run_once(gpu(), &Scene::load(desk.path("scene.toml")).unwrap()).unwrap();
        last(&run, "u", &[[40.0, 40.0], [70.0, 70.0], [15.0, 60.0], [40.0, 90.0]])
    };
    let white = field("image = 'white.png'");
    assert_close(
        &white,
        &field("circle = { center = [40.7, 64.9], radius = 20 }"),
        5e-3,
        "the circle",
    );
    for (name, tolerance) in
        [("clear.png", 0.0), ("deep.png", 0.0), ("palette.png", 1e-6), ("photo.JPG", 3e-3)]
    {
        assert_close(&field(&format!("image = '{name}'")), &white, tolerance, name);
    }
}

#[test]
fn a_dithered_picture_is_refused() {
    let desk = Desk::new();
    GrayImage::from_fn(200, 200, |x, y| Luma([255 * ((x + y) % 2) as u8]))
        .save(desk.path("grey.png"))
        .unwrap();
    let image = format!("[[obstacle]]; image = '{}'", desk.path("grey.png").display());
    refused(&format!("{BOX}; cells = [4, 4]; {image}"), &["obstacle", "limit", "dithering"]);
}

#[test]
fn a_step_too_long_for_the_flow_is_shortened_and_reported() {
    let run = |keys| {
        vekua::simulate(
            gpu(),
            &flows::cylinder(
                1.0,
                &format!("end_time = 0.5\ncells = [43, 8]\noutput.frames = 2\n{keys}"),
            )
            .unwrap(),
        )
        .unwrap()
    };
    let (long, free) = (run("time_step = 0.05"), run(""));
    assert!(long.summary.time_step < 0.005);
    assert!(
        long.summary
            .warnings
            .iter()
            .any(|it| it.contains("time_step = 0.05") && it.contains("shorter"))
    );
    assert_close(
        &last(&long, "vx", &[[0.4, 0.2]]),
        &last(&free, "vx", &[[0.4, 0.2]]),
        1e-3,
        "wake",
    );
}

#[test]
fn flow_that_starts_at_rest_and_gets_ever_faster_is_followed() {
    let run = once(
        "equation = 'flow'; size = [2, 1]; end_time = 2; cells = [4, 12]; material.viscosity = 0.001; \
         source.force = ['3*t^2', 0]; boundary = { left = 'open', right = 'open' }; output.frames = 1",
    );
    assert_close(&last(&run, "vx", &[[1.0, 0.5]]), &[8.0], 1e-3, "the core");
}

#[test]
fn water_under_gravity_stays_at_rest() {
    for viscosity in [1.0, 1e-6] {
        let run = checked(&format!(
            "equation = 'flow'; size = [1, 1]; end_time = 1; material.viscosity = {viscosity}; \
             source.force = [0, -10]; output.frames = 10; {DISC}"
        ));
        let fastest = last(&run, "speed", &lattice(50)).into_iter().fold(0.0, f64::max);
        assert!(fastest < 1e-6 && run.summary.runs.len() <= 3, "{fastest}: {:?}", run.summary);
        assert!(!run.summary.missed_tolerance);
        assert_close(&last(&run, "p", &[[0.2, 0.1], [0.9, 0.7]]), &[4.0, -2.0], 1e-3, "pressure");
    }
}

#[test]
fn a_scene_in_millimetres_has_the_same_answer() {
    let flow = |k: f64| {
        let run = checked(&format!(
            "equation = 'flow'; size = ['0.4*{k}', '0.2*{k}']; end_time = 0.5; material.viscosity = '0.002*{k}^2'; \
             boundary = {{ left.velocity = ['60*y*(0.2-y/{k})', 0], right = 'open' }}; \
             [[obstacle]]; circle = {{ center = ['0.12*{k}', '0.09*{k}'], radius = '0.03*{k}' }}"
        ));
        let at = [[0.2 * k, 0.12 * k]];
        let figures = [
            last(&run, "vx", &at)[0] / k,
            last(&run, "p", &at)[0] / k.powi(2),
            run.forces[0][run.summary.steps - 1][0] / k.powi(3),
        ];
        (run.summary.cells, figures.to_vec())
    };
    let heat = |k: f64| {
        let run = checked(&format!(
            "equation = 'heat'; size = ['0.4*{k}', '0.2*{k}']; end_time = 50; material.diffusivity = '1e-4*{k}^2'; source.u = 0.01; \
             boundary = {{ left.gradient = '30/{k}', right = {{ cooling = '20/{k}', ambient = 2 }} }}"
        ));
        (run.summary.cells, last(&run, "u", &[[0.02 * k, 0.1 * k], [0.39 * k, 0.1 * k]]))
    };
    for run in [&flow as &dyn Fn(f64) -> _, &heat] {
        let (metres, millimetres) = (run(1.0), run(1000.0));
        assert_eq!(metres.0, millimetres.0);
        metres
            .1
            .iter()
            .zip(millimetres.1)
            .for_each(|(&a, b)| assert_close(&[b], &[a], 1e-3, "figure"));
    }
}

const BOX: &str = "equation = 'heat'; size = [1, 1]; end_time = 1; material.diffusivity = 1";
const DISC: &str = "[[obstacle]]; circle = { center = [0.5, 0.5], radius = 0.2 }";

#[test]
fn a_probe_in_an_obstacle_and_a_misspelt_key_are_named_and_a_bump_decays() {
    refused(
        &format!("{BOX}; output.probes = [[0.1, 0.1], [0.5, 0.6]]; {DISC}"),
        &["output.probes[2]", "obstacle[1]"],
    );
    refused(&format!("{BOX}; material.difusivity = 2"), &["material.difusivity", "diffusivity"]);
    let run = checked(
        "equation = 'heat'; size = [3, 1]; end_time = 1; material.diffusivity = 1; initial.u = 'exp(-x^2)'; cells = [6, 2]",
    );
    let found = run.frames().at(gpu(), &[[1.0, 0.5], [2.0, 0.5]]).unwrap().read(0, "u").unwrap();
    assert_close(&widen(&found), &[(-1f64).exp(), (-4f64).exp()], 1e-4, "bump");
}

#[test]
fn probes_on_surfaces_and_corners_read_the_boundary() {
    let probes = "output.probes = [[0.7, 0.5], [0.6414, 0.6414], [0, 0], [1, 0.5], [0.5, 1]]";
    let text = format!("{BOX}; {probes}; cells = [8, 8]; {DISC}; boundary.value = 3");
    let found = last(&once(&text), "u", &scene(&text).probes());
    assert_close(&found, &[3.0, 3.0, 0.0, 0.0, 0.0], 2e-3, "probes");
}

#[test]
fn scenes_that_cannot_work_are_refused_with_their_key() {
    let flow = "equation = 'flow'; size = [1, 1]; end_time = 1; material.viscosity = 1";
    for (lines, causes) in [
        ("".to_owned(), &["equation is missing"][..]),
        ("equation = heat".into(), &["line 1", "not TOML"]),
        (BOX.replace("heat", "sound"), &["equation", "wave, heat, flow"]),
        (BOX.replace("[1, 1]", "[1, -1]"), &["size[2]", "positive"]),
        (BOX.replace("[1, 1]", "[1, 1e6]"), &["size", "limit"]),
        (BOX.replace("end_time = 1", "end_time = nan"), &["end_time", "finite"]),
        (BOX.replace("diffusivity", "speed"), &["material.speed", "diffusivity"]),
        (format!("{BOX}; cells = [2000, 2000]"), &["cells", "160000"]),
        (format!("{BOX}; cells = [0, 4]"), &["cells[1]"]),
        (format!("{BOX}; cells = [300, 300]; output.frames = 5000"), &["limit", "output.frames"]),
        (format!("{BOX}; time_step = 1e-12"), &["limit", "time_step"]),
        (format!("{BOX}; tolerance = 0"), &["tolerance"]),
        (format!("{BOX}; initial.u = 'sin(z)'"), &["initial.u", "no variable z"]),
        (format!("{BOX}; initial.u = 'sqrt(x-0.5)'"), &["initial.u", "NaN"]),
        (format!("{BOX}; boundary.top.value = 'log(t)'"), &["boundary.top.value", "t = 0"]),
        (format!("{BOX}; boundary.top = 'slip'"), &["boundary.top", "insulated"]),
        (
            format!("{BOX}; boundary.top = {{ value = 1, gradient = 1 }}"),
            &["boundary.top", "choose one"],
        ),
        (format!("{BOX}; output.probes = [[2, 0]]"), &["output.probes[1]", "outside the domain"]),
        (format!("{BOX}; {}", DISC.replace("0.2", "2")), &["cover the whole domain"]),
        (format!("{BOX}; {DISC}; polygon = []"), &["obstacle[1]", "exactly one"]),
        (
            format!("{BOX}; [[obstacle]]; polygon = [[0, 0], [1, 1]]"),
            &["obstacle[1].polygon", "no area"],
        ),
        (
            format!("{BOX}; [[obstacle]]; image = 'absent.png'"),
            &["obstacle[1].image", "absent.png", "no such file"],
        ),
        (format!("{flow}; initial.u = 1"), &["initial", "Stokes"]),
        (format!("{flow}; {DISC}; boundary = 'slip'"), &["obstacle[1].boundary", "on a side"]),
        (
            format!(
                "{flow}; boundary.top = 'open'; {DISC}; boundary.velocity = ['x-0.5', 'y-0.5']"
            ),
            &["obstacle[1]", "net flow"],
        ),
        (
            format!(
                "{flow}; source.force = [1, 0]; boundary = {{ left = 'open', right = 'open', top = 'slip', bottom = 'slip' }}"
            ),
            &["source.force", "no wall"],
        ),
        (
            "equation = 'wave'; size = [1, 1]; end_time = 1e7; material.speed = 340".into(),
            &["end_time", "limit"],
        ),
    ] {
        refused(&lines, causes);
    }
}
