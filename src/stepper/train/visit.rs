//! Which domains a training learns from next. The seed and a visit's number settle that.

use super::options::TrainOptions;
use crate::stepper::linear::tableau::STAGES;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// Adam's steps on one batch: the stages of a step of waves or heat, or as many steps of flow.
pub const VISIT: usize = STAGES;
/// The chance that a domain is replaced after a visit.
const RESET: f64 = 1.0 / 30.0;

pub struct Visit {
    pub shape: usize,
    /// In the pool.
    pub places: Vec<usize>,
    /// Those of them that chance replaces afterwards.
    pub leaving: Vec<usize>,
    /// For whatever else it draws.
    pub random: ChaCha8Rng,
}

impl Visit {
    pub fn new(options: &TrainOptions, number: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(options.seed);
        random.set_stream(2 * number as u64 + 2);
        let (shapes, each) = (options.shapes().len(), options.of_each_shape());
        // A visit that shares no domain with the last need not wait for it. So the shapes take
        // turns, or else the halves of a pool that is large enough.
        let parts = if shapes == 1 && each >= 2 * options.batch { 2 } else { shapes };
        let [first, end] = [0, 1].map(|it| (number % parts + it) * shapes * each / parts);
        let places = rand::seq::index::sample(&mut random, end - first, options.batch);
        let places = Vec::from_iter(places.iter().map(|it| first + it));
        let leaving = places.iter().copied().filter(|_| random.random_bool(RESET)).collect();
        Self { shape: number % shapes, places, leaving, random }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stepper::Pde;
    use std::collections::BTreeSet;

    #[test]
    fn visits_reach_the_whole_pool_and_share_no_domain_with_the_last() {
        for (cells, pool) in [(None, 16), (Some([8, 8]), 8), (Some([8, 8]), 11)] {
            let options = TrainOptions { cells, pool, ..TrainOptions::new(Pde::Flow) };
            let visits = Vec::from_fn(40, |number| Visit::new(&options, number));
            for [last, next] in visits.array_windows() {
                assert!(next.places.iter().all(|it| !last.places.contains(it)));
                assert!(next.places.iter().all(|it| it / options.of_each_shape() == next.shape));
            }
            let reached = BTreeSet::from_iter(visits.into_iter().flat_map(|it| it.places));
            assert!(reached.into_iter().eq(0..pool));
        }
    }
}
