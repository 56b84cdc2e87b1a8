//! Incompressible flow, as a stream function.
//!
//! A step is third-order backward differences with convection extrapolated, so its matrix is
//! constant. The stream function is held divided by [`Mesh::unit`]: its slopes in cells are velocities.
//!
//! [`Mesh::unit`]: super::mesh::Mesh::unit

mod body_force;
mod convection;
mod corners;
mod forces;
mod forms;
mod pace;
pub mod pressure;

pub use convection::Convection;
pub use forces::Reactions;
pub use pace::Pace;

use super::basis::{Coefficients, SITES, Square, rescale};
use super::data::{Clock, WallData};
use super::forms::Root;

use super::run::{Frame, Stepper};
use super::scene::Condition;
use super::space::{FIRST_LOAD, Onto, Solver, Space};
use crate::error::{Result, refuse};
use crate::gpu::{Program, wgsl};
use crate::ops::Vector;
use crate::progress::Progress;
use body_force::BodyForce;
use forces::{Accounts, LEDGER_ROWS, Ledger};
use rayon::prelude::*;

/// The new state's weight in the backward difference.
const LEADING: f64 = 11.0 / 6.0;
/// Each round of finding the first change leaves `1 - 1 / LEADING` of its error.
const STARTING_ROUNDS: usize = 10;
const SETTLING_ROUNDS: usize = 5;

/// The `phase` of `shaders/stepper/advance.wgsl`.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Settling,
    Starting,
    Stepping,
}

/// A run of flow in progress.
pub struct Flow<'a> {
    space: &'a Space<'a>,
    step: Program<'a>,
    /// The stream function, its last change, and the change before.
    state: Vector,
    convection: Convection,
    ledger: Ledger,
    viscosity: f64,
    time_step: f64,
    /// The greatest speed that is stable, and that was seen, as [`Pace`] counts it.
    speed_limit: f64,
    pub speed: f64,
}

impl<'a> Flow<'a> {
    /// Starts from Stokes flow, ready for speeds up to `expected`.
    pub fn new(
        space: &'a Space<'a>,
        viscosity: f64,
        time_step: f64,
        expected: f64,
    ) -> Result<Self> {
        let Space { gpu, scene, mesh, .. } = *space;
        let (unit, booked) = (mesh.unit(), forces::is_booked(scene));
        let friction = viscosity * time_step / (unit * unit);
        let (cutoff, speed_limit) = Pace { unit, viscosity }.cutoff_and_limit(time_step, expected);
        let inertias: Vec<Root> =
            space.cuts.par_iter().map(|cut| forms::inertia(cut, cutoff)).collect();
        let (roots, accounts): (Vec<Root>, Vec<_>) =
            space.cuts.par_iter().map(|cut| forms::stiffness(cut, friction, &booked)).unzip();
        let (accounts, clock) = (Accounts::new(space, &accounts), Clock::new(gpu, time_step));
        let walls = WallData::new(space, &Vec::from_iter(&roots), accounts.slots())?;
        let ledger = Ledger::new(space, accounts, &roots, &walls, &clock)?;
        let inertia = space.operator(inertias.iter().map(Some), None)?;
        let stiffness =
            space.operator(roots.iter().map(Some), Some((&walls.buffer, &walls.places)))?;
        let convection = Convection::new(space, false);
        let shares = Vec::from_iter((FIRST_LOAD as u32..).take(SITES * mesh.elements.len()));
        let force = BodyForce::new(space, time_step, &shares, false)?;
        let loads = space.loads().slots;
        let [state, guess, guessed_rate] = [3, 1, 1].map(|fields| gpu.zeros(fields * mesh.sites));
        let advance = wgsl!("stepper/advance")
            .bind("state", &state)
            .bind("guess", &guess)
            .bind("guessed_rate", &guessed_rate)
            .bind("clock", &clock.steps);

        let record = |phase: Phase, solver: &Solver| -> Result<Program<'a>> {
            let (mut program, settling) = (Program::new(gpu), phase == Phase::Settling);
            let (time, sums) = (clock.at(if settling { 0.0 } else { 1.0 }), &solver.sums);
            if settling || walls.varies_in_time {
                walls.record(&mut program, &time)?;
            }
            if let Some(force) = force.as_ref().filter(|force| settling || force.varies_in_time) {
                force.record(&mut program, &time, &loads)?;
            }
            let onto = if force.is_some() { Onto::Loads(&loads) } else { Onto::Nothing };
            stiffness.apply(&mut program, -friction, space.reading(&guess), onto, sums)?;
            if !settling {
                inertia.apply(
                    &mut program,
                    -1.0,
                    space.reading(&guessed_rate),
                    Onto::Sums,
                    sums,
                )?;
                convection.add(&mut program, -time_step / unit, &space.reading(&guess), sums)?;
            }
            solver.dissection.solve(&mut program)?;
            if phase == Phase::Stepping {
                ledger.record(&mut program, &walls, &sums.slots)?;
            }
            program.list(
                advance.clone().bind("solution", &sums.slots).set("phase", phase as usize),
                mesh.sites,
            )?;
            Ok(program)
        };
        let factor = |inertia: &(dyn Fn(usize) -> Square + Sync)| {
            space.factor(|it| inertia(it) + friction * roots[it].matrix(), true)
        };
        // A little inertia keeps the matrix definite where every boundary lets the fluid slide.
        let little = 0.1 * friction * (unit / scene.size.max_element()).powi(2);
        let stokes = factor(&|shape| little * space.cuts[shape].gradient())?;
        settle(space, &record(Phase::Settling, &stokes)?, &stokes)?;
        drop(stokes);
        let solver = factor(&|shape| LEADING * inertias[shape].matrix())?;
        let (start, step) = (record(Phase::Starting, &solver)?, record(Phase::Stepping, &solver)?);
        let mut flow = Self {
            space,
            step,
            state,
            convection,
            ledger,
            viscosity,
            time_step,
            speed_limit,
            speed: 0.0,
        };
        start.run()?;
        flow.speed = flow.convection.speed(space)?;
        if flow.speed <= speed_limit {
            start.repeat(STARTING_ROUNDS - 1, Progress::SILENT)?;
        }
        Ok(flow)
    }

    fn is_stable(&mut self) -> Result<bool> {
        // A speed that leaps up tells of a blow-up, not of the flow.
        self.speed = self.speed.max(self.convection.speed(self.space)?.min(2.0 * self.speed_limit));
        Ok(self.speed <= self.speed_limit)
    }

    pub fn into_reactions(self) -> Reactions {
        self.ledger.reactions
    }
}

/// The stream function that a run starts from.
pub fn stokes(space: &Space, viscosity: f64) -> Result<Coefficients> {
    let time_step = space.mesh.unit().powi(2) / viscosity / 100.0;
    Ok(Flow::new(space, viscosity, time_step, 0.0)?.frame()?.remove(0))
}

/// Repeats a round of refinement until the field has stopped changing.
fn settle(space: &Space, round: &Program, solver: &Solver) -> Result<()> {
    let mut changes = Vec::new();
    for _ in 0..SETTLING_ROUNDS {
        round.run()?;
        let change = space.gpu.download_first(&solver.dissection.slots, space.mesh.sites)?;
        changes.push(change.iter().map(|site| f64::from(site[0]).powi(2)).sum::<f64>().sqrt());
        if changes[changes.len() - 1] <= 1e-5 * changes[0] {
            break;
        }
    }
    let driven_freely = space.scene.conditions.iter().all(|it| !matches!(it, Condition::Given(_)));
    if driven_freely && changes[changes.len() - 1] > 0.1 * changes[0] {
        refuse!(
            "source.force: no wall holds the fluid back, so there is no Stokes flow to start from; add one"
        );
    }

    Ok(())
}

impl Stepper for Flow<'_> {
    fn advance(&mut self, steps: usize, progress: Progress) -> Result<bool> {
        for done in (0..steps).step_by(LEDGER_ROWS) {
            if !self.is_stable()? {
                return Ok(false);
            }
            let count = LEDGER_ROWS.min(steps - done);
            self.step.repeat(count, Progress::SILENT)?;
            self.ledger.collect(self.space, count, self.viscosity)?;
            progress.report((done + count) as f64 / steps as f64);
        }
        self.is_stable()
    }

    /// The stream function, and its rate of change.
    fn frame(&mut self) -> Result<Frame> {
        let state = self.space.gpu.download(&self.state)?;
        let mut fields: Frame = state.chunks(self.space.mesh.sites).map(Vec::from).collect();
        let before = fields.pop().unwrap_or_default();
        let pairs = fields[1].as_flattened_mut().iter_mut().zip(before.as_flattened());
        pairs.for_each(|(change, before)| *change += (*change - before) / 2.0);
        rescale(&mut fields[1], 1.0 / self.time_step);
        Ok(fields)
    }
}
