//! The domains of a training. Their successors are drawn on other threads while it goes on.

use super::entry::Entry;
use super::options::TrainOptions;
use crate::stepper::neural::spline::Spline;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

pub struct Pool {
    /// Shape after shape.
    pub entries: Vec<Entry>,
    source: Arc<Source>,
    /// By their places.
    successors: BTreeMap<usize, Coming>,
    /// The places whose successors are due.
    retired: BTreeSet<usize>,
}

struct Source {
    options: TrainOptions,
    spline: Spline,
}

impl Source {
    fn entry(&self, place: usize, number: u64) -> Entry {
        let Self { options, spline } = self;
        let cells = options.shapes()[place / options.of_each_shape()];
        Entry::new(options.equation, spline, cells, options.seed, number)
    }
}

impl Pool {
    /// The fresh domains of these numbers.
    pub fn new(options: &TrainOptions, spline: &Spline, numbers: &[u64]) -> Self {
        let source = Arc::new(Source { options: options.clone(), spline: spline.clone() });
        let fresh = |(place, &number)| source.entry(place, number);
        let entries = numbers.par_iter().enumerate().map(fresh).collect();
        Self { entries, source, successors: BTreeMap::new(), retired: BTreeSet::new() }
    }

    /// Starts to draw the next domain of a place, unless it is on its way.
    pub fn foresee(&mut self, place: usize) {
        let number = self.entries[place].number + self.entries.len() as u64;
        let source = Arc::clone(&self.source);
        let draw = move || source.entry(place, number);
        self.successors.entry(place).or_insert_with(|| Coming::new(draw));
    }

    /// Has a domain replaced before its next use.
    pub fn retire(&mut self, place: usize) {
        self.foresee(place);
        self.retired.insert(place);
    }

    /// Brings these places up to date.
    pub fn renew(&mut self, places: impl IntoIterator<Item = usize>) {
        for place in places.into_iter().filter(|place| self.retired.remove(place)) {
            self.entries[place] = self.successors.remove(&place).expect("it is foreseen").arrived();
        }
    }
}

type Draw = Box<dyn FnOnce() -> Entry + Send>;

/// A domain on its way.
struct Coming(Arc<Mutex<Option<Draw>>>);

impl Coming {
    fn new(draw: impl FnOnce() -> Entry + Send + 'static) -> Self {
        let shared = Arc::new(Mutex::new(Some(Box::new(draw) as Draw)));
        let own = Self(Arc::clone(&shared));
        rayon::spawn(move || {
            let mut draw = shared.lock().unwrap_or_else(PoisonError::into_inner);
            *draw = draw.take().map(|draw| draw()).map(|entry| Box::new(|| entry) as Draw);
        });
        own
    }

    /// Draws it here if no thread has started on it, since they may all be waiting too.
    fn arrived(self) -> Entry {
        let draw = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        draw.expect("it arrives once")()
    }
}
