//! A random domain that a network learns on. It holds only the network's own predictions.

use super::drawn::Drawing;
use crate::gpu::{Buffer, Kernel, wgsl};
use crate::ops::Sheet;
use crate::stepper::neural::domain::Domain;
use crate::stepper::neural::march::Blocks;
use crate::stepper::neural::range::{COURANT, MAX_STIFFNESS};
use crate::stepper::neural::scheme::{BACKWARD, LASTING};
use crate::stepper::neural::spline::{Spline, points};
use crate::stepper::scene::{Pde, Scene};
use glam::DVec2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use std::f64::consts::TAU;

/// The cells' widths reach from one over this to this, in their unit.
const STRETCH: f64 = 1.25;
/// The share of domains that start from a random field rather than from zero.
const STIRRED: f64 = 0.5;

/// A domain of the pool. Its number and the seed give all of it but its age and its fields.
pub struct Entry {
    pub number: u64,
    pub age: usize,
    /// Those that last.
    pub fields: Vec<Blocks>,
    pub domain: Domain,
    /// See `shaders/neural/random_data.wgsl`.
    pub waves: Vec<[f32; 8]>,
}

/// The part that defines `datum` from the domains' waves.
pub fn data(waves: &Buffer<[f32; 8]>) -> Kernel {
    wgsl!("neural/random_data").bind("waves", waves)
}

impl Entry {
    pub fn new(equation: Pde, spline: &Spline, cells: [usize; 2], seed: u64, number: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(2 * number + 1);
        loop {
            let mut drawing = Drawing::new(&mut random, cells, STRETCH);
            drawing.coarse = true;
            let (text, time_step) = scene(&mut drawing, equation, cells);
            // Solids may have covered everything, or shut an inlet in.
            let Ok(scene) = Scene::parse_finite(&text) else { continue };
            let waves = waves(&mut drawing, equation);
            let stirred = drawing.chance(STIRRED).then_some(time_step);
            let field = field(&mut drawing, spline, cells, equation, stirred);
            let rest =
                if equation == Pde::Flow { field.clone() } else { vec![[0.0; 16]; field.len()] };
            let mut fields = vec![rest; LASTING];
            fields[0] = field;
            let domain = Domain::new(&scene, spline, cells, time_step);
            return Self { number, age: 0, fields, domain, waves };
        }
    }
}

/// The text of a scene whose cells have unit area, and its time step.
fn scene(drawing: &mut Drawing, equation: Pde, cells: [usize; 2]) -> (String, f64) {
    // Most runs take the longest step that is allowed, and a start takes one of no length.
    let share = match drawing.random.random_range(0..10) {
        0 => drawing.scale(1e-4, 0.1),
        _ => drawing.between(0.1, 1.05).sqrt(),
    };
    let mut text = drawing.heading(equation, cells, 1.0);
    let time_step = match equation {
        Pde::Wave => {
            let damping = if drawing.chance(0.5) { 0.0 } else { drawing.scale(0.01, 2.0) };
            text += &format!("material = {{ speed = 1, damping = {damping} }}\n");
            text += &drawing.sides([0.1, 1.5]);
            share
        }
        Pde::Heat => {
            text += "material.diffusivity = 1\n";
            text += &drawing.sides([0.02, 1.0]);
            share * share
        }
        Pde::Flow => {
            let viscosity = drawing.scale(0.008, 1.5);
            let turns = usize::from(cells[1] > cells[0]) + 2 * usize::from(drawing.chance(0.5));
            text += &format!("material.viscosity = {viscosity}\n{}", drawing.flow_sides(turns));
            share * (COURANT / 1.4).min(MAX_STIFFNESS / BACKWARD / viscosity)
        }
    };
    let (shorter, margin) = (drawing.size.min_element(), f64::from(equation == Pde::Flow));
    for _ in 0..drawing.random.random_range(0..5) {
        let (centre, reach) = (drawing.point(margin), drawing.scale(0.7, 0.8 + 0.27 * shorter));
        text += &drawing.obstacle(centre, reach, 0.5);
    }
    if drawing.chance(if equation == Pde::Flow { 0.1 } else { 0.2 }) {
        let (centre, reach) =
            (drawing.size / 2.0, drawing.size.length() * drawing.between(0.35, 0.55));
        text += &(drawing.obstacle(centre, reach, shorter / 2.0) + "outside = true\n");
    }
    (text, time_step)
}

/// The source's parts, and then those of what the solids are given.
fn waves(drawing: &mut Drawing, equation: Pde) -> Vec<[f32; 8]> {
    let mut wave = |chance: f64, height: f64| {
        let height = if drawing.chance(chance) { height * drawing.between(-1.0, 1.0) } else { 0.0 };
        let along = drawing.scale(0.05, 1.5) * DVec2::from_angle(drawing.between(0.0, TAU));
        [
            0.0,
            0.0,
            0.0,
            height,
            along.x,
            along.y,
            drawing.scale(0.02, 1.0),
            drawing.between(0.0, TAU),
        ]
    };
    let waves = if equation == Pde::Flow {
        let (force, drift) =
            ([wave(0.15, 0.02), wave(0.15, 0.02)], [wave(0.2, 0.3), wave(0.2, 0.3)]);
        let spin = if drawing.chance(0.2) { drawing.between(-1.0, 1.0) } else { 0.0 };
        let (spin, centre) = (spin / drawing.size.length(), drawing.point(0.0));
        let rigid = [
            [0.0, -spin, 0.0, drift[0][3] + spin * centre.y, 0.0, 0.0, 0.2 * drift[0][6], 0.0],
            [spin, 0.0, 0.0, drift[1][3] - spin * centre.x, 0.0, 0.0, 0.2 * drift[0][6], 0.0],
        ];
        [force, rigid].concat()
    } else {
        vec![wave(0.4, 0.3), wave(0.4, 1.0)]
    };
    waves.into_iter().map(|wave| wave.map(|it| it as f32)).collect()
}

/// A sum of random waves, as fast as flow with this time step may be. Without one it is zero.
fn field(
    drawing: &mut Drawing,
    spline: &Spline,
    cells: [usize; 2],
    equation: Pde,
    time_step: Option<f64>,
) -> Blocks {
    let sheet = Sheet { size: cells.map(|it| it + 1), count: 1 };
    let mut blocks = vec![[0.0; 16]; sheet.grid_length()];
    for time_step in time_step.into_iter().cycle().take(4) {
        let rates = [(); 2].map(|()| drawing.scale(0.1, 3.0));
        let [across, up] = [0, 1].map(|axis| {
            let phase = drawing.between(0.0, TAU);
            spline.fit(&Vec::from_iter(
                points(cells[axis]).map(|it| (rates[axis] * it + phase).sin()),
            ))
        });
        let height =
            if equation == Pde::Flow { 0.3 * time_step / rates[0].hypot(rates[1]) } else { 1.0 };
        for (y, x) in (0..up.len()).flat_map(|y| (0..across.len()).map(move |x| (y, x))) {
            let block = &mut blocks[sheet.position([x / 4, y / 4], 0)];
            block[4 * (y % 4) + x % 4] += (height * across[x] * up[y]) as f32;
        }
    }
    blocks
}
