//! A training in progress: visit after visit to a batch from the pool.

use super::lesson::{Drill, Lesson};
use super::options::TrainOptions;
use super::pool::Pool;
use super::visit::{VISIT, Visit};
use crate::error::Result;
use crate::gpu::{Gpu, Readback};
use crate::ops::{Adam, Convolution};
use crate::stepper::neural::layers::Layers;
use crate::stepper::neural::level::Network;
use crate::stepper::neural::march::Leaving;
use crate::stepper::neural::scheme::LASTING;
use crate::stepper::neural::spline::Spline;
use crate::stepper::neural::weights::{NetworkCard, Weights};
use crate::stepper::scene::Pde;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use std::f64::consts::PI;
use std::time::Instant;

/// The share of the steps over which the rate rises.
const WARMING: f64 = 0.02;
/// A field beyond this has blown up, as it will under a young network.
const BLOWN: f32 = 1e3;
/// Successors are drawn this far ahead, since one takes the host as long as several visits take a GPU.
const FORESEEN_VISITS: usize = 24;

/// What is recorded of a visit's last stage.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Losses {
    /// Adam's steps so far.
    pub step: usize,
    /// The time that they took.
    pub seconds: f64,
    /// The logarithmic mean over the batch of the share of the squared residual that a pass leaves.
    pub per_pass: f64,
    /// The same for all the passes of a stage.
    pub per_stage: f64,
}

/// A visit that the device may still be working on.
struct Running {
    visit: Visit,
    /// See [`Objective::energy`](super::objective::Objective::energy).
    totals: Readback<[f32; 4]>,
    fields: Leaving,
}

pub struct Trainer<'a> {
    pub gpu: &'a Gpu,
    pub options: TrainOptions,
    pub network: Network,
    pub adam: Adam,
    pub pool: Pool,
    /// Of all visits but one that is running.
    pub history: Vec<Losses>,
    running: Option<Running>,
    /// Since when no entry of the history has counted the time, while a visit is running.
    since: Instant,
    spline: Spline,
    lessons: Vec<Lesson<'a>>,
}

impl<'a> Trainer<'a> {
    pub fn new(gpu: &'a Gpu, options: &TrainOptions) -> Result<Self> {
        options.check()?;
        let layers = Layers::new(options.width);
        let weights = gpu.upload(&layers.initial(&mut ChaCha8Rng::seed_from_u64(options.seed)));
        let spline = Spline::new(options.basis, options.equation.order());
        let count = options.shapes().len() * options.of_each_shape();
        let mut trainer = Self {
            gpu,
            options: options.clone(),
            adam: Adam::in_shares(gpu, &weights, 0.0, Convolution::shares(gpu)),
            network: Network { layers, weights },
            pool: Pool::new(options, &spline, &Vec::from_iter(0..count as u64)),
            history: Vec::new(),
            running: None,
            since: Instant::now(),
            spline,
            lessons: Vec::new(),
        };
        for like in trainer.pool.entries.iter().step_by(options.of_each_shape()) {
            let network = (&trainer.network, &trainer.spline);
            let drill = Drill::new(options, like.domain.cells);
            let mut lesson = Lesson::new(gpu, network, like, drill, &trainer.adam.gradient)?;
            trainer.adam.step(&mut lesson.stage);
            trainer.lessons.push(lesson);
        }
        Ok(trainer)
    }

    /// Makes the pool the fresh domains of these numbers.
    pub fn fill(&mut self, numbers: &[u64]) {
        self.pool = Pool::new(&self.options, &self.spline, numbers);
    }

    /// Those that have been started.
    fn visits(&self) -> usize {
        self.history.len() + usize::from(self.running.is_some())
    }

    /// Whether the last visit has been started.
    pub fn is_done(&self) -> bool {
        VISIT * self.visits() >= self.options.steps
    }

    pub fn seconds(&self) -> f64 {
        self.history.last().map_or(0.0, |it| it.seconds)
    }

    /// Starts to learn from a batch, and meanwhile settles the visit before it.
    pub fn visit(&mut self) -> Result<()> {
        let number = self.visits();
        let mut visit = Visit::new(&self.options, number);
        match &self.running {
            None => self.since = Instant::now(),
            Some(last) if last.visit.places.iter().any(|it| visit.places.contains(it)) => {
                self.settle()?;
            }
            Some(_) => (),
        }
        self.pool.renew(visit.places.iter().copied());
        let end = (number + FORESEEN_VISITS).min(self.options.steps.div_ceil(VISIT));
        for place in (number..end).flat_map(|it| Visit::new(&self.options, it).leaving) {
            self.pool.foresee(place);
        }

        let lesson @ Lesson { march, stage, objective, .. } = &self.lessons[visit.shape];
        let entries = Vec::from_iter(visit.places.iter().map(|&it| &self.pool.entries[it]));
        lesson.enter(&entries)?;
        self.gpu.write(&self.adam.rate, &[self.rate(number) as f32]);
        stage.prepare(VISIT)?;
        let domains = Vec::from_iter(entries.iter().map(|it| (&it.domain, it.age)));
        march.step(&domains, self.steps_of_a_domain(), true, &mut || {
            objective.draw(self.gpu, &mut visit.random);
            stage.start()
        })?;
        let (totals, fields) =
            (self.gpu.read_back(&objective.energy.totals)?, march.leave(LASTING)?);
        self.settle()?;
        self.running = Some(Running { visit, totals, fields });
        Ok(())
    }

    /// Waits for the visit that is running, and puts its predictions back into the pool.
    pub fn settle(&mut self) -> Result<()> {
        let Some(Running { visit, totals, fields }) = self.running.take() else { return Ok(()) };
        let (totals, steps) = (totals.arrived()?, self.steps_of_a_domain());
        for ((place, fields), total) in visit.places.into_iter().zip(fields.arrived()?).zip(&totals)
        {
            let numbers = fields.iter().flat_map(|it| it.as_flattened());
            let is_sound = numbers.fold(true, |sound, it| sound & (it.abs() < BLOWN));
            // A domain that nothing drives teaches nothing.
            if is_sound && total[2] > 0.0 && !visit.leaving.contains(&place) {
                let entry = &mut self.pool.entries[place];
                (entry.fields, entry.age) = (fields, entry.age + steps);
            } else {
                self.pool.retire(place);
            }
        }
        let shares = totals.iter().map(|it| f64::from(it[3] / it[2]).ln());
        let shares: Vec<f64> = shares.filter(|it| it.is_finite()).collect();
        let per_pass = (shares.iter().sum::<f64>() / shares.len().max(1) as f64).exp();
        let since = std::mem::replace(&mut self.since, Instant::now());
        self.history.push(Losses {
            step: VISIT * (self.history.len() + 1),
            seconds: self.seconds() + (self.since - since).as_secs_f64(),
            per_pass,
            per_stage: per_pass.powi(self.options.passes as i32),
        });
        Ok(())
    }

    /// In a visit.
    fn steps_of_a_domain(&self) -> usize {
        if self.options.equation == Pde::Flow { VISIT } else { 1 }
    }

    fn rate(&self, visit: usize) -> f64 {
        let done = (visit as f64 + 0.5) * VISIT as f64 / self.options.steps as f64;
        let shape = (done / WARMING).min(1.0) * (1.0 + (PI * done.min(1.0)).cos()) / 2.0;
        self.options.rate * if self.options.constant_rate { 1.0 } else { shape }
    }

    /// The network as it is now.
    pub fn weights(&self) -> Result<Weights> {
        let TrainOptions { equation, basis, width, passes, .. } = self.options;
        let (command, seconds) = (self.options.command(), self.seconds());
        let card =
            NetworkCard { equation, basis, width, passes, command, seconds, typical_error: None };
        Ok(Weights { card, parameters: self.gpu.download(&self.network.weights)? })
    }
}
