//! Heat and waves, stepped by a Runge-Kutta method whose five stages share one matrix.

use super::basis::{Coefficients, FUNCTIONS, SITES, Square};
use super::data::{Clock, Projection, WallData, singly, store};
use super::forms::{Constraint, Cut, Root, Trace, nitsche};
use super::run::{Frame, Stepper};
use super::scene::{Condition, Formula, Physics};
use super::space::{Onto, Operator, Solver, Space, Sums};
use crate::error::Result;
use crate::gpu::{Gpu, Kernel, Program, wgsl};
use crate::ops::{Batch, Job, OTHER, Vector};
use crate::progress::Progress;
use nalgebra::{DMatrix, Matrix5};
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
        let forcing = Forcing::new(space, &roots.stiffness, mass, &numbers)?;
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
        forcing.record(space, &mut step, &clock.at(0.0), true)?;
        step.run()?;
        step = Program::new(gpu);
        for (stage, row) in TABLEAU.iter().enumerate() {
            forcing.record(space, &mut step, &clock.at(row.iter().sum()), false)?;
            let onto = forcing.loads.as_ref().map_or(Onto::Nothing, |it| Onto::Loads(&it.slots));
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

pub fn rescale(field: &mut Coefficients, by: f64) {
    field.as_flattened_mut().iter_mut().for_each(|it| *it = (f64::from(*it) * by) as f32);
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
            stiffness: cuts().map(|cut| stiffness(cut, space.mesh.unit())).collect(),
            resistance: cuts().map(|cut| resistance(cut, numbers)).collect(),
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

/// Minus the Laplacian, with the given values and the cooling.
fn stiffness(cut: &Cut, unit: f64) -> Root {
    let (mut traces, mut constraints) = (Vec::new(), Vec::new());
    for wall in &cut.walls {
        for point in &wall.points {
            let (value, data) = (cut.functions(point.at, [0, 0]), wall.data(point, &[1.0]));
            match wall.condition {
                Condition::Given(_) => {
                    let flux = cut.along(point.at, [0, 0], point.normal);
                    traces.push(Trace {
                        value,
                        flux,
                        weight: point.weight,
                        firmness: 0.0,
                        data,
                        reactions: Vec::new(),
                    });
                }
                // Past this rate the wall is at the ambient value, and f32 would only lose digits.
                Condition::Cooling(rate, _) => {
                    let weight = (rate * unit).min(1e7) * point.weight;
                    constraints.push(Constraint::weighted(weight, value, data, Vec::new()));
                }
                _ => (),
            }
        }
    }
    let mut volume = cut.gradient();
    constraints.extend(nitsche(&mut volume, traces));
    Root::constrained(&volume, &constraints, cut.samples(), 0)
}

/// Damping, and Sommerfeld's condition `u_t + speed du/dn = 0` on open boundaries.
fn resistance(cut: &Cut, numbers: &Numbers) -> Option<Root> {
    let open = cut.walls.iter().filter(|wall| matches!(wall.condition, Condition::Open));
    let absorbing = |point: &super::forms::WallPoint| {
        let weight = numbers.stiffness.sqrt() * point.weight;
        Constraint::weighted(weight, cut.functions(point.at, [0, 0]), Vec::new(), Vec::new())
    };
    let constraints: Vec<_> = open.flat_map(|wall| &wall.points).map(absorbing).collect();
    let resists = numbers.damping > 0.0 || !constraints.is_empty();
    resists.then(|| Root::constrained(&(numbers.damping * cut.mass()), &constraints, 0, 0))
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

/// The source and the boundaries' data.
struct Forcing {
    walls: WallData,
    source: Option<Projection>,
    source_scale: f64,
    mass: Operator,
    /// From the samples of given gradients.
    inflow: Batch,
    /// Where both go, unless there is neither.
    loads: Option<Sums>,
}

impl Forcing {
    fn new(space: &Space, roots: &[Root], mass: Operator, numbers: &Numbers) -> Result<Self> {
        let Space { gpu, scene, mesh, .. } = *space;
        let walls = WallData::new(space, roots, 0)?;
        let once = !scene.source.iter().any(Formula::varies_in_time);
        let source = (!scene.source.is_empty())
            .then(|| Projection::new(space, &scene.source, once))
            .transpose()?;
        let mut blocks = Vec::new();
        let matrices = space.cuts.iter().map(|cut| inflow(cut, numbers.stiffness * mesh.unit()));
        let stored: Vec<_> =
            matrices.map(|matrix| matrix.map(|it| store(&mut blocks, &it))).collect();
        let job = |(index, samples): (usize, &std::ops::Range<u32>)| {
            let addend = |slot: u32| slot..slot + u32::from(source.is_some());
            Some(Job {
                matrix: stored[mesh.elements[index].shape]?,
                inputs: singly(OTHER + samples.start..OTHER + samples.end).collect(),
                results: (SITES * index..SITES * (index + 1))
                    .map(|slot| (slot as u32, addend(slot as u32)))
                    .collect(),
            })
        };
        let jobs: Vec<Job> = walls.samples.iter().enumerate().filter_map(job).collect();
        let loads = (source.is_some() || !jobs.is_empty()).then(|| Sums {
            slots: gpu.zeros(SITES * mesh.elements.len()),
            shares: space.element_slots(0),
        });
        let inflow = Batch::new(gpu, &gpu.table(&blocks)?, &jobs, false);
        Ok(Self { walls, source, source_scale: numbers.source, mass, inflow, loads })
    }

    /// Records all of it at `first`, and later what changes with time.
    fn record(
        &self,
        space: &Space,
        program: &mut Program,
        time: &Kernel,
        first: bool,
    ) -> Result<()> {
        if first || self.walls.varies_in_time {
            self.walls.record(program, time)?;
        }
        let source_varies = space.scene.source.iter().any(Formula::varies_in_time);
        let inflow_varies = self.walls.varies_in_time && !self.inflow.is_empty();
        let Some(loads) = self.loads.as_ref().filter(|_| first || source_varies || inflow_varies)
        else {
            return Ok(());
        };
        if let Some(source) = &self.source {
            if first || source_varies {
                source.record(program, time)?;
            }
            self.mass.apply(
                program,
                self.source_scale,
                source.reading(space, 0),
                Onto::Nothing,
                loads,
            )?;
        }
        self.inflow.record(program, &loads.slots, Some(&self.walls.buffer))
    }
}

/// From an element's samples to the load of its given gradients, if it has any.
fn inflow(cut: &Cut, scale: f64) -> Option<DMatrix<f64>> {
    let mut matrix = None;
    for wall in cut.walls.iter().filter(|wall| matches!(wall.condition, Condition::Gradient(_))) {
        for point in &wall.points {
            let load = scale * point.weight * cut.functions(point.at, [0, 0]);
            for (sample, weight) in wall.data(point, &[1.0]) {
                let matrix = matrix.get_or_insert_with(|| DMatrix::zeros(FUNCTIONS, cut.samples()));
                matrix.column_mut(sample).axpy(weight, &load, 1.0);
            }
        }
    }
    matrix
}
