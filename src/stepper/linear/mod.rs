//! Heat and waves.
//!
//! In cells and steps both are `M x' + sum of A_i x_i = f`, for a chain of fields `x_i` that starts
//! with `x` and in which each is the integral of the one before. Heat's chain is `u`. A wave's is `v`,
//! `u` and, for some open sides, the integral of `u`.

mod forcing;
mod forms;
mod initial;
pub mod tableau;

use super::basis::{Square, rescale};
use super::course::Stepper;
use super::data::Clock;
use super::forms::{Cut, Root};
use super::frames::Frame;
use super::scene::Physics;
use super::space::{Onto, Space};
use crate::error::Result;
use crate::gpu::{Program, Tensor, wgsl};
use crate::progress::Progress;
use forcing::Forcing;
use rayon::prelude::*;
use tableau::{DIAGONAL, STAGES};

/// A run of heat or waves in progress.
pub struct Linear<'a> {
    step: Program<'a>,
    chain: Tensor,
    sites: usize,
    /// The place of `u` in the chain.
    u: usize,
    time_step: f64,
}

/// An `A_i`: a factor, and the root for each shape that has one.
struct Term {
    scale: f64,
    roots: Vec<Option<Root>>,
}

impl<'a> Linear<'a> {
    pub fn new(space: &Space<'a>, time_step: f64) -> Result<Self> {
        let Space { gpu, scene, mesh, .. } = *space;
        let (terms, clock) = (Term::all(space, time_step), Clock::new(gpu, time_step));
        let u = scene.initial.len() - 1;
        let masses: Vec<Root> = space.cuts.par_iter().map(|cut| Root::of(&cut.mass())).collect();
        let mass = space.operator(masses.iter().map(Some), None)?;
        let mut fields = initial::project(space, &masses, &mass, &clock)?;
        fields.reverse();
        fields[..u].iter_mut().for_each(|v| rescale(v, time_step));
        fields.resize(terms.len(), vec![[0.0; 4]; mesh.sites]);
        let scales = [time_step.powi(u as i32 + 1), terms[u].scale * mesh.unit()];
        let forcing =
            Forcing::new(space, &Vec::from_iter(terms[u].roots.iter().flatten()), mass, scales)?;
        let matrix = |shape: usize| {
            let weighted = |(term, power): (&Term, i32)| {
                Some(term.scale * DIAGONAL.powi(power) * term.roots[shape].as_ref()?.matrix())
            };
            masses[shape].matrix() + terms.iter().zip(1..).filter_map(weighted).sum::<Square>()
        };
        let solver = space.factor(matrix, false)?;

        let [chain, predicted] =
            [fields.concat(), first_stage(fields).concat()].map(|it| gpu.upload_tensor(&it));
        let end_stage = wgsl!("stepper/stage")
            .constant("FIELDS", terms.len())
            .reads("solution", &solver.dissection.slots)
            .changes("stages", gpu.tensor(STAGES * mesh.sites))
            .changes("state", &chain)
            .writes("predicted", &predicted)
            .bind("clock", &clock.steps);
        // The stiffness goes first, since it alone reaches every element.
        let mut operators = Vec::new();
        for field in [u].into_iter().chain((0..terms.len()).filter(|&field| field != u)) {
            let data = (field == u).then_some((&forcing.walls.buffer, &forcing.walls.places[..]));
            let operator = space.operator(terms[field].roots.iter().map(Option::as_ref), data)?;
            operators.push((operator, field, if field == u { forcing.onto() } else { Onto::Sums }));
        }
        let (mut start, mut step) = (Program::new(gpu), Program::new(gpu));
        forcing.record(&mut start, &clock.at(0.0), true);
        start.run()?;
        for stage in 0..STAGES {
            forcing.record(&mut step, &clock.at(tableau::fraction(stage)), false);
            for (operator, field, onto) in &operators {
                let reading =
                    space.reading(predicted.part(field * mesh.sites..(field + 1) * mesh.sites));
                operator.apply(&mut step, -terms[*field].scale, reading, *onto, &solver.sums);
            }
            solver.dissection.solve(&mut step);
            let weights = gpu.upload(&tableau::weights(stage));
            step.list(end_stage.clone().bind("weights", &weights).set("stage", stage), mesh.sites);
        }
        Ok(Self { step, chain, sites: mesh.sites, u, time_step })
    }
}

impl Stepper for Linear<'_> {
    fn advance(&mut self, steps: usize, progress: Progress) -> Result<bool> {
        self.step.repeat(steps, progress).map(|()| true)
    }

    fn frame(&mut self) -> Result<Frame> {
        let chain =
            self.step.gpu().download_tensor(&self.chain.part(0..(self.u + 1) * self.sites))?;
        let mut fields: Frame = chain.chunks(self.sites).rev().map(Vec::from).collect();
        fields[1..].iter_mut().for_each(|v| rescale(v, self.time_step.recip()));
        Ok(fields)
    }
}

impl Term {
    /// One for each field of the chain.
    fn all(space: &Space, time_step: f64) -> Vec<Self> {
        let term = |scale: f64, root: &(dyn Fn(&Cut) -> Option<Root> + Sync)| Self {
            scale,
            roots: space.cuts.par_iter().map(root).collect(),
        };
        let (unit, oblique) = (space.mesh.unit(), forms::absorbs_obliquely(space.scene));
        let stiffness = |scale| term(scale, &|cut| Some(forms::stiffness(cut, unit, oblique)));
        match space.scene.physics {
            Physics::Wave { speed, damping } => {
                let courant = speed * time_step / unit;
                let resistance =
                    term(1.0, &|cut| forms::resistance(cut, damping * time_step, courant));
                let along_sides =
                    oblique.then(|| term(courant.powi(3) / 2.0, &forms::along_open_sides));
                [resistance, stiffness(courant * courant)].into_iter().chain(along_sides).collect()
            }
            Physics::Heat { diffusivity: rate } | Physics::Flow { viscosity: rate, .. } => {
                vec![stiffness(rate * time_step / (unit * unit))]
            }
        }
    }
}

/// The chain in the first stage, before its own solution is added.
fn first_stage(mut fields: Frame) -> Frame {
    for later in 1..fields.len() {
        let (before, rest) = fields.split_at_mut(later);
        let pairs = rest[0].as_flattened_mut().iter_mut().zip(before[later - 1].as_flattened());
        pairs.for_each(|(field, rate)| *field += DIAGONAL as f32 * rate);
    }
    fields
}
