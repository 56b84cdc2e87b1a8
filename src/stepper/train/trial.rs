//! A network's true error, on random scenes that no training sees.
//!
//! They are larger than the pool's, and have fields of their own from the start.

use super::drawn::Drawing;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::progress::Progress;
use crate::stepper::neural::range::Range;
use crate::stepper::neural::weights::Weights;
use crate::stepper::scene::{Pde, Scene};
use crate::stepper::simulation::{SimulateOptions, Simulation, Solver, simulate_with};
use glam::DVec2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// The network's steps, at least.
const STEPS: f64 = 120.0;
const POINTS: usize = 4096;

/// A scene, and the solver's run of it.
pub struct Trial {
    pub reference: Simulation,
    scene: Scene,
}

impl Trial {
    /// The random scene of this number.
    pub fn drawn(gpu: &Gpu, equation: Pde, number: u64) -> Result<Self> {
        let scene = scene(equation, number, STEPS);
        Self::new(gpu, &scene, &scene)
    }

    /// The solver runs `reference` on its cells, with steps of its own that suit a stricter tolerance.
    pub fn new(gpu: &Gpu, scene: &Scene, reference: &Scene) -> Result<Self> {
        let tolerance = if scene.physics.is_flow() { 0.01 } else { 0.002 };
        let strict = Scene { tolerance, time_step: None, ..reference.clone() };
        let options = SimulateOptions { check: false, ..SimulateOptions::default() };
        Ok(Self {
            reference: simulate_with(gpu, &strict, &options, &|_| ())?,
            scene: scene.clone(),
        })
    }

    /// The same trial, in which a network has half the cells along each axis and the solver all.
    pub fn coarser(self) -> Self {
        let cells = self.scene.cells.map(|cells| cells.map(|along| along.div_ceil(2)));
        Self { scene: Scene { cells, ..self.scene }, ..self }
    }

    /// The relative L2 error over the whole run. One that diverges or is refused is as wrong as zero.
    pub fn error(&self, gpu: &Gpu, weights: &Weights) -> Result<f64> {
        match run(gpu, &self.scene, weights, Progress::SILENT) {
            Ok(run) => Ok(distance(gpu, &run, &self.reference)?.0.min(1.0)),
            Err(Error::Input(_)) => Ok(1.0),
            Err(error) => Err(error),
        }
    }
}

/// Runs a scene with these weights.
pub fn run(gpu: &Gpu, scene: &Scene, weights: &Weights, progress: Progress) -> Result<Simulation> {
    let solver = Solver::Network(Some(weights.clone()));
    let options = SimulateOptions { solver, ..SimulateOptions::default() };
    simulate_with(gpu, scene, &options, &|stage| progress.report(stage.done))
}

/// The relative L2 distance of `u` or the velocity from a reference's: in all, and of each frame
/// over the run's root mean square.
pub fn distance(gpu: &Gpu, run: &Simulation, reference: &Simulation) -> Result<(f64, Vec<f64>)> {
    let scene = reference.scene();
    let points: Vec<[f64; 2]> = scene.spread_points(POINTS).map(Into::into).collect();
    let quantities: &[_] = if scene.physics.is_flow() { &["vx", "vy"] } else { &["u"] };
    let (found, wanted) = (run.frames().at(gpu, &points)?, reference.frames().at(gpu, &points)?);
    let mut sums = Vec::new();
    for frame in 1..=scene.frames {
        let (found, wanted) =
            (found.read_all(frame, quantities)?, wanted.read_all(frame, quantities)?);
        let pairs = found.iter().flatten().zip(wanted.iter().flatten());
        let pairs =
            pairs.map(|(&found, &wanted)| DVec2::new((found - wanted).into(), wanted.into()));
        sums.push(pairs.filter(|it| !it.is_nan()).map(|it| it * it).sum::<DVec2>());
    }
    let mean = sums.iter().sum::<DVec2>() / sums.len() as f64;
    let relative = |sum: &DVec2| (sum.x / mean.y).sqrt();
    Ok((relative(&mean), sums.iter().map(relative).collect()))
}

/// A scene with obstacles, for which the network takes at least this many steps.
pub fn scene(equation: Pde, number: u64, steps: f64) -> Scene {
    // Training takes the streams from 0 upward.
    let mut random = ChaCha8Rng::seed_from_u64(equation as u64);
    random.set_stream(u64::MAX - number);
    loop {
        let Ok(scene) = Scene::parse(&text(&mut random, equation, steps)) else { continue };
        if Range::new(&scene).and_then(|range| range.cells()).is_ok() {
            return scene;
        }
    }
}

fn text(random: &mut ChaCha8Rng, equation: Pde, steps: f64) -> String {
    let cells = match equation {
        Pde::Flow => [random.random_range(32..45), random.random_range(16..21)],
        _ => [random.random_range(20..29), random.random_range(18..25)],
    };
    let drawing = &mut Drawing::new(random, cells, 1.1);
    let (mut obstacles, mut reaches) = (String::new(), Vec::new());
    for index in 0..drawing.random.random_range(1..4) {
        let reach = drawing.between(2.0, 3.2);
        let mut centre = drawing.point(reach + 2.5);
        if equation == Pde::Flow && index == 0 {
            centre.x = drawing.between(7.0, 12.0);
        }
        if drawing.clearance(centre) > reach + 2.0 {
            obstacles += &drawing.obstacle(centre, reach, 1.5);
            reaches.push(reach);
            if equation != Pde::Flow && drawing.chance(0.4) {
                let frequency = drawing.scale(0.15, 0.6);
                obstacles += &format!("boundary.value = '{}'\n", drawing.signal(frequency));
            }
        }
    }
    let (keys, step) = match equation {
        Pde::Wave => {
            let damping = if drawing.chance(0.5) { 0.0 } else { drawing.scale(0.005, 0.5) };
            let material = format!("material = {{ speed = 1, damping = {damping} }}\n");
            (material + &drawing.sides([0.3, 0.8]) + &bumps(drawing, 0.05), 0.7)
        }
        Pde::Heat => {
            let material = "material.diffusivity = 1\n".to_owned();
            (material + &drawing.sides([0.05, 0.4]) + &bumps(drawing, 0.1), 0.7)
        }
        _ => {
            let viscosity = 2.0 * reaches.first().unwrap_or(&2.0) / drawing.scale(10.0, 200.0);
            (format!("material.viscosity = {viscosity}\n{}", drawing.flow_sides(0)), 0.36)
        }
    };
    let heading = drawing.heading(equation, cells, steps * step);
    format!("{heading}time_step = {step}\noutput.frames = 20\n{keys}{obstacles}")
}

/// Two bumps to start from and perhaps one as a source, all clear of the walls.
fn bumps(drawing: &mut Drawing, source: f64) -> String {
    let mut bump = || {
        let places: Vec<DVec2> = Vec::from_fn(12, |_| drawing.point(0.0));
        let clearest = places.into_iter().map(|it| (drawing.clearance(it), it));
        let (room, at) = clearest.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        let (height, width) = (drawing.sign() * drawing.between(1.0, 3.0), (room / 2.2).max(2.0));
        format!("({height})*exp(-((x-{})^2+(y-{})^2)/{width}^2)", at.x, at.y)
    };
    let (start, shape) = (format!("initial.u = '{}+{}'\n", bump(), bump()), bump());
    let frequency = drawing.scale(0.1, 0.6);
    match drawing.chance(0.5) {
        true => format!("{start}source.u = '{source}*{shape}*{}'\n", drawing.signal(frequency)),
        false => start,
    }
}
