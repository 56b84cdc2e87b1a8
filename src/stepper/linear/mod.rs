//! Heat and waves, stepped by a Runge-Kutta method whose five stages share one matrix.

mod forcing;
mod forms;

use super::basis::{Square, rescale};
use super::data::{Clock, Projection};
use super::forms::Root;
use super::run::{Frame, Stepper};
use super::scene::{Formula, Physics};
use super::space::{Onto, Operator, Solver, Space};
use crate::error::Result;
use crate::gpu::{Gpu, Program, wgsl};
use crate::ops::Vector;
use crate::progress::Progress;
use forcing::Forcing;
use nalgebra::Matrix5;
use rayon::prelude::*;

const STAGES: usize = 5;
const DIAGONAL: f64 = 0.25;
/// Hairer and Wanner's L-stable method of order four. It damps what cut cells cannot resolve.
#[rustfmt::skip]
const TABLEAU: [[f64; STAGES]; STAGES] = [
    [DIAGONAL, 0.0, 0.0, 0.0, 0.0],
    [0.5, DIAGONAL, 0.0, 0.0, 0.0],
    [17.0 / 50.0, -1.0 / 25.0, DIAGONAL, 0.0, 0.0],
    [371.0 / 1360.0, -137.0 / 2720.0, 15.0 / 544.0, DIAGONAL, 0.0],
    [25.0 / 24.0, -49.0 / 48.0, 125.0 / 16.0, -85.0 / 12.0, DIAGONAL],
];

/// A run of heat or waves in progress.
pub struct Linear<'a> {
    step: Program<'a>,
    /// `u`, and for waves its change in a step.
    state: Vector,
    sites: usize,
    time_step: f64,
}

/// The equation in cells and steps: `M u' + k K u = f` or `M u'' + C u' + k K u = f`.
struct Numbers {
    wave: bool,
    stiffness: f64,
    damping: f64,
    /// What a source is multiplied by.
    source: f64,
}

/// Each shape's roots of `M`, `K` and `C`.
struct Roots {
    mass: Vec<Root>,
    stiffness: Vec<Root>,
    resistance: Vec<Option<Root>>,
}

impl<'a> Linear<'a> {
    pub fn new(space: &Space<'a>, time_step: f64) -> Result<Self> {
        let Space { gpu, mesh, .. } = *space;
        let numbers = Numbers::of(space.scene.physics, time_step, mesh.unit());
        let roots = Roots::of(space, &numbers);
        let clock = Clock::new(gpu, time_step);
        let mass = space.operator(roots.mass.iter().map(Some), None)?;
        let fields = initial(space, &roots.mass, &mass, &clock)?;
        let forcing = Forcing::new(
            space,
            &roots.stiffness,
            mass,
            [numbers.source, numbers.stiffness * mesh.unit()],
        )?;
        let data = Some((&forcing.walls.buffer, &forcing.walls.places[..]));
        let stiffness = space.operator(roots.stiffness.iter().map(Some), data)?;
        let resistance = space.operator(roots.resistance.iter().map(Option::as_ref), None)?;
        let solver = roots.factor(space, &numbers)?;

        let state = gpu.upload(&fields.concat());
        let [next_u, next_v] = predictions(gpu, &fields);
        let end_stage = wgsl!("stepper/stage")
            .constant("WAVE", numbers.wave)
            .bind("solution", &solver.dissection.slots)
            .bind("stages", &gpu.zeros::<[f32; 4]>((STAGES - 1) * mesh.sites))
            .bind("state", &state)
            .bind("next_u", &next_u)
            .bind("next_v", &next_v)
            .bind("clock", &clock.steps)
            .set("lead", DIAGONAL as f32);
        let mut step = Program::new(gpu);
        forcing.record(&mut step, &clock.at(0.0), true)?;
        step.run()?;
        step = Program::new(gpu);
        for (stage, row) in TABLEAU.iter().enumerate() {
            forcing.record(&mut step, &clock.at(row.iter().sum()), false)?;
            let onto = forcing.onto();
            stiffness.apply(
                &mut step,
                -numbers.stiffness,
                space.reading(&next_u),
                onto,
                &solver.sums,
            )?;
            if roots.resistance.iter().any(Option::is_some) {
                resistance.apply(
                    &mut step,
                    -1.0,
                    space.reading(&next_v),
                    Onto::Sums,
                    &solver.sums,
                )?;
            }
            solver.dissection.solve(&mut step)?;
            let weights = gpu.upload(&weights(stage, numbers.wave));
            step.list(end_stage.clone().bind("weights", &weights).set("stage", stage), mesh.sites)?;
        }
        Ok(Self { step, state, sites: mesh.sites, time_step })
    }
}

impl Stepper for Linear<'_> {
    fn advance(&mut self, steps: usize, progress: Progress) -> Result<bool> {
        self.step.repeat(steps, progress).map(|()| true)
    }

    fn frame(&self) -> Result<Frame> {
        let state = self.step.gpu().download(&self.state)?;
        let mut fields: Frame = state.chunks(self.sites).map(Vec::from).collect();
        fields.iter_mut().skip(1).for_each(|v| rescale(v, 1.0 / self.time_step));
        Ok(fields)
    }
}

impl Numbers {
    fn of(physics: Physics, time_step: f64, unit: f64) -> Self {
        match physics {
            Physics::Wave { speed, damping } => Self {
                wave: true,
                stiffness: (speed * time_step / unit).powi(2),
                damping: damping * time_step,
                source: time_step * time_step,
            },
            Physics::Heat { diffusivity: rate } | Physics::Flow { viscosity: rate, .. } => Self {
                wave: false,
                stiffness: rate * time_step / (unit * unit),
                damping: 0.0,
                source: time_step,
            },
        }
    }
}

impl Roots {
    fn of(space: &Space, numbers: &Numbers) -> Self {
        let cuts = || space.cuts.par_iter();
        Self {
            mass: cuts().map(|cut| Root::of(&cut.mass())).collect(),
            stiffness: cuts().map(|cut| forms::stiffness(cut, space.mesh.unit())).collect(),
            resistance: cuts()
                .map(|cut| forms::resistance(cut, numbers.damping, numbers.stiffness.sqrt()))
                .collect(),
        }
    }

    fn factor(&self, space: &Space, numbers: &Numbers) -> Result<Solver> {
        let weight = numbers.stiffness * if numbers.wave { DIAGONAL * DIAGONAL } else { DIAGONAL };
        let sum = |shape: usize| {
            let resistance = self.resistance[shape].as_ref().map_or(Square::zeros(), Root::matrix);
            self.mass[shape].matrix()
                + DIAGONAL * resistance
                + weight * self.stiffness[shape].matrix()
        };
        space.factor(sum, false)
    }
}

/// The initial fields' projections on the basis, with `v` as the change in a step.
fn initial(space: &Space, roots: &[Root], mass: &Operator, clock: &Clock) -> Result<Frame> {
    let (gpu, formulas, sites) = (space.gpu, &space.scene.initial, space.mesh.sites);
    let mut fields = vec![vec![[0.0; 4]; sites]; formulas.len()];
    if formulas.iter().all(Formula::is_zero) {
        return Ok(fields);
    }
    let solver = space.factor(|shape| roots[shape].matrix(), false)?;
    let projection = Projection::new(space, formulas, true)?;
    let mut program = Program::new(gpu);
    projection.record(&mut program, &clock.at(0.0))?;
    for (part, field) in fields.iter_mut().enumerate().filter(|it| !formulas[it.0].is_zero()) {
        // The second round removes the first one's rounding.
        for _ in 0..2 {
            mass.apply(
                &mut program,
                1.0,
                projection.reading(space, part),
                Onto::Nothing,
                &solver.sums,
            )?;
            mass.apply(
                &mut program,
                -1.0,
                space.reading(&gpu.upload(field)),
                Onto::Sums,
                &solver.sums,
            )?;
            solver.dissection.solve(&mut program)?;
            std::mem::replace(&mut program, Program::new(gpu)).run()?;
            let change = gpu.download_first(&solver.dissection.slots, sites)?;
            field
                .as_flattened_mut()
                .iter_mut()
                .zip(change.as_flattened())
                .for_each(|(it, by)| *it += by);
        }
    }
    fields.iter_mut().skip(1).for_each(|v| rescale(v, clock.time_step));
    Ok(fields)
}

/// The first stage's `u` and `v`, before its own solution is added.
fn predictions(gpu: &Gpu, fields: &Frame) -> [Vector; 2] {
    let (mut u, v) = (fields[0].clone(), fields.get(1).cloned().unwrap_or_default());
    u.as_flattened_mut()
        .iter_mut()
        .zip(v.as_flattened())
        .for_each(|(u, v)| *u += DIAGONAL as f32 * v);
    [gpu.upload(&u), gpu.upload(&v)]
}

/// The table of `shaders/stepper/stage.wgsl`.
fn weights(stage: usize, wave: bool) -> [[f32; 4]; STAGES] {
    let once = Matrix5::from_fn(|row, column| TABLEAU[row][column]);
    let (for_u, next) = (if wave { once * once } else { once }, (stage + 1).min(STAGES - 1));
    std::array::from_fn(|of| {
        [for_u[(next, of)], once[(next, of)], once.row(next).sum(), 0.0].map(|it| it as f32)
    })
}
