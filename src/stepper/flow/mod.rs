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
mod stokes;

pub use convection::Convection;
pub use forces::Reactions;
pub use pace::Pace;
pub use stokes::stokes;

use super::basis::rescale;
use super::course::Stepper;
use super::forms::Root;
use super::frames::Frame;
use super::space::{Onto, Solver, Space};
use crate::error::Result;
use crate::gpu::{Program, Tensor};
use crate::progress::Progress;
use forces::{LEDGER_ROWS, Ledger};
use rayon::prelude::*;
use stokes::{Phase, Stokes};

/// The new state's weight in the backward difference.
const LEADING: f64 = 11.0 / 6.0;
/// Each round of finding the first change leaves `1 - 1 / LEADING` of its error.
const STARTING_ROUNDS: usize = 10;

/// A run of flow in progress.
pub struct Flow<'a> {
    space: &'a Space<'a>,
    step: Program<'a>,
    /// The stream function, its last change, and the change before.
    state: Tensor,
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
        let (stokes, accounts) = Stokes::new(space, viscosity, time_step)?;
        let ledger = Ledger::new(space, accounts, &stokes.roots, &stokes.walls, &stokes.clock)?;
        stokes.settle()?;

        let unit = space.mesh.unit();
        let (cutoff, speed_limit) = Pace { unit, viscosity }.cutoff_and_limit(time_step, expected);
        let inertias: Vec<Root> =
            space.cuts.par_iter().map(|cut| forms::inertia(cut, cutoff)).collect();
        let inertia = space.operator(inertias.iter().map(Some), None)?;
        let convection = Convection::new(space, false);
        let Solver { dissection, sums } =
            stokes.factor(|shape| LEADING * inertias[shape].matrix())?;
        let [start, step] = [Phase::Starting, Phase::Stepping].map(|phase| {
            let mut program = Program::new(space.gpu);
            stokes.record_residual(&mut program, phase, &sums);
            inertia.apply(
                &mut program,
                -1.0,
                space.reading(&stokes.guessed_rate),
                Onto::Sums,
                &sums,
            );
            convection.add(&mut program, -time_step / unit, &space.reading(&stokes.guess), &sums);
            dissection.solve(&mut program);
            if phase == Phase::Stepping {
                ledger.record(&mut program, &stokes.walls, &sums.slots);
            }
            stokes.record_advance(&mut program, phase, &sums);
            program
        });
        let mut flow = Self {
            space,
            step,
            state: stokes.state,
            convection,
            ledger,
            viscosity,
            time_step,
            speed_limit,
            speed: 0.0,
        };
        start.run()?;
        flow.speed = flow.convection.speed(space)?;
        if flow.is_stable() {
            start.repeat(STARTING_ROUNDS - 1, Progress::SILENT)?;
            flow.note_speed()?;
        }
        Ok(flow)
    }

    fn note_speed(&mut self) -> Result<()> {
        // A speed that leaps up tells of a blow-up, not of the flow.
        self.speed = self.speed.max(self.convection.speed(self.space)?.min(2.0 * self.speed_limit));
        Ok(())
    }

    fn is_stable(&self) -> bool {
        self.speed <= self.speed_limit
    }

    pub fn into_reactions(self) -> Reactions {
        self.ledger.reactions
    }
}

impl Stepper for Flow<'_> {
    fn advance(&mut self, steps: usize, progress: Progress) -> Result<bool> {
        for done in (0..steps).step_by(LEDGER_ROWS) {
            if !self.is_stable() {
                return Ok(false);
            }
            let count = LEDGER_ROWS.min(steps - done);
            self.step.repeat(count, Progress::SILENT)?;
            self.ledger.collect(self.space, count, self.viscosity)?;
            self.note_speed()?;
            progress.report((done + count) as f64 / steps as f64);
        }
        Ok(self.is_stable())
    }

    /// The stream function, and its rate of change.
    fn frame(&mut self) -> Result<Frame> {
        let state = self.space.gpu.download_tensor(&self.state)?;
        let mut fields: Frame = state.chunks(self.space.mesh.sites).map(Vec::from).collect();
        let before = fields.pop().unwrap_or_default();
        let pairs = fields[1].as_flattened_mut().iter_mut().zip(before.as_flattened());
        pairs.for_each(|(change, before)| *change += (*change - before) / 2.0);
        rescale(&mut fields[1], 1.0 / self.time_step);
        Ok(fields)
    }
}
