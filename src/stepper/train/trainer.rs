//! A training in progress: visit after visit to a batch from the pool.

use super::lesson::{Drill, Lesson};
use super::options::TrainOptions;
use super::pool::Entry;
use super::supply::Coming;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::ops::{Adam, Convolution};
use crate::stepper::linear::tableau::STAGES;
use crate::stepper::neural::layers::Layers;
use crate::stepper::neural::level::Network;
use crate::stepper::neural::spline::Spline;
use crate::stepper::neural::weights::{NetworkCard, Weights};
use crate::stepper::scene::Pde;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::time::Instant;

/// Adam's steps on one batch: the stages of a step of waves or heat, or as many steps of flow.
pub const VISIT: usize = STAGES;
/// The chance that a domain is replaced after a visit.
const RESET: f64 = 1.0 / 30.0;
/// The share of the steps over which the rate rises.
const WARMING: f64 = 0.02;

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

pub struct Trainer<'a> {
    pub gpu: &'a Gpu,
    pub options: TrainOptions,
    pub network: Network,
    pub adam: Adam,
    /// Shape after shape.
    pub pool: Vec<Entry>,
    pub history: Vec<Losses>,
    /// What will replace some of the pool, by their places.
    coming: BTreeMap<usize, Coming>,
    spline: Spline,
    lessons: Vec<Lesson<'a>>,
}

impl<'a> Trainer<'a> {
    pub fn new(gpu: &'a Gpu, options: &TrainOptions) -> Result<Self> {
        options.check()?;
        let layers = Layers::new(options.width);
        let weights = gpu.upload(&layers.initial(&mut ChaCha8Rng::seed_from_u64(options.seed)));
        let mut trainer = Self {
            gpu,
            options: options.clone(),
            adam: Adam::in_shares(gpu, &weights, 0.0, Convolution::shares(gpu)),
            network: Network { layers, weights },
            pool: Vec::new(),
            history: Vec::new(),
            coming: BTreeMap::new(),
            spline: Spline::new(options.basis, options.equation.order()),
            lessons: Vec::new(),
        };
        let count = options.shapes().len() * options.of_each_shape();
        trainer.fill(&Vec::from_iter(0..count as u64));
        for like in trainer.pool.iter().step_by(options.of_each_shape()) {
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
        let (options, spline) = (&self.options, &self.spline);
        let entry = |(place, &number)| fresh(options, spline, place, number);
        self.pool = numbers.par_iter().enumerate().map(entry).collect();
    }

    /// Brings these places of the pool up to date.
    pub fn receive(&mut self, places: impl Iterator<Item = usize>) {
        for place in places {
            if let Some(coming) = self.coming.remove(&place) {
                self.pool[place] = coming.arrived();
            }
        }
    }

    /// Adam's steps so far.
    pub fn steps(&self) -> usize {
        VISIT * self.history.len()
    }

    pub fn seconds(&self) -> f64 {
        self.history.last().map_or(0.0, |it| it.seconds)
    }

    /// Learns from a batch, and puts its predictions back into the pool.
    pub fn visit(&mut self) -> Result<()> {
        let (start, options, visit) = (Instant::now(), &self.options, self.history.len());
        let mut random = ChaCha8Rng::seed_from_u64(options.seed);
        random.set_stream(2 * visit as u64 + 2);
        let (shape, each) = (visit % self.lessons.len(), options.of_each_shape());
        let places = rand::seq::index::sample(&mut random, each, options.batch);
        let places: Vec<usize> = places.iter().map(|it| shape * each + it).collect();
        self.receive(places.iter().copied());
        // Those that chance replaces are drawn while the batch is on the device.
        for &place in places.iter().filter(|_| random.random_bool(RESET)) {
            self.replace(place);
        }
        let options = &self.options;
        let (lesson, entries) =
            (&self.lessons[shape], Vec::from_iter(places.iter().map(|&it| &self.pool[it])));
        lesson.enter(&entries)?;
        self.gpu.write(&self.adam.rate, &[self.rate() as f32]);
        let steps = if options.equation == Pde::Flow { VISIT } else { 1 };
        for step in 0..steps {
            let domains: Vec<_> = entries.iter().map(|it| (&it.domain, it.age + step)).collect();
            lesson.march.step(&domains, true, &mut || {
                lesson.objective.draw(self.gpu, &mut random);
                lesson.stage.start()
            })?;
        }
        let totals = self.gpu.download(&lesson.objective.energy.totals)?;
        for ((place, fields), total) in places.into_iter().zip(lesson.leave()?).zip(&totals) {
            // A domain that nothing drives teaches nothing.
            if let Some(fields) = fields.filter(|_| total[2] > 0.0) {
                let entry = &mut self.pool[place];
                (entry.fields, entry.age) = (fields, entry.age + steps);
            } else {
                self.replace(place);
            }
        }
        let shares = totals.iter().map(|it| f64::from(it[3] / it[2]).ln());
        let shares: Vec<f64> = shares.filter(|it| it.is_finite()).collect();
        let per_pass = (shares.iter().sum::<f64>() / shares.len().max(1) as f64).exp();
        self.history.push(Losses {
            step: self.steps() + VISIT,
            seconds: self.seconds() + start.elapsed().as_secs_f64(),
            per_pass,
            per_stage: per_pass.powi(self.options.passes as i32),
        });
        Ok(())
    }

    /// Starts to draw the next domain of a place, unless it is on its way.
    fn replace(&mut self, place: usize) {
        let (options, spline) = (self.options.clone(), self.spline.clone());
        let number = self.pool[place].number + self.pool.len() as u64;
        let draw = move || fresh(&options, &spline, place, number);
        self.coming.entry(place).or_insert_with(|| Coming::new(draw));
    }

    fn rate(&self) -> f64 {
        let done = (self.steps() as f64 + VISIT as f64 / 2.0) / self.options.steps as f64;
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

fn fresh(options: &TrainOptions, spline: &Spline, place: usize, number: u64) -> Entry {
    let cells = options.shapes()[place / options.of_each_shape()];
    Entry::new(options.equation, spline, cells, options.seed, number)
}
