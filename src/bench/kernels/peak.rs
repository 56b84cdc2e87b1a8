//! The most arithmetic, and the most loads, that WGSL gets from an adapter.

use super::{Meter, Work, uniform};
use crate::Result;
use crate::gpu::{AdapterKind, Gpu, wgsl};

/// For each thread: the rounds of a loop, and the steps of each chain in a round.
const ROUNDS: usize = 16;
const STEPS: usize = 32;

/// An adapter's best rates, for each second.
pub struct Peak {
    /// Multiplications and additions in f32.
    pub operations: f64,
    /// Bytes that are read.
    pub bytes: f64,
}

impl Peak {
    /// Takes the best of a few shapes of each kernel.
    pub fn of(gpu: &Gpu) -> Result<Self> {
        // A GPU needs many threads to be busy, and a full buffer to overflow its cache.
        let threads = if gpu.adapter().kind == AdapterKind::Software { 1 << 14 } else { 1 << 17 };
        let (mut meter, results) =
            (Meter { gpu, timings: Vec::new() }, gpu.zeros::<f32>(4 * threads));
        for chains in [2, 3, 6] {
            let kernel = wgsl!("bench/arithmetic")
                .constant("CHAINS", chains)
                .constant("STEPS", STEPS)
                .bind("results", &results)
                .set("rounds", ROUNDS)
                .set("factor", -1.0);
            let work = Work { operations: 8 * chains * STEPS * ROUNDS * threads, numbers: 0 };
            meter.program("arithmetic", work, |program| program.list(kernel, threads))?;
        }
        let numbers = uniform(16 * ROUNDS * threads);
        let kernel = wgsl!("bench/streaming")
            .reading(&gpu.table(numbers.as_chunks().0)?)
            .bind("blocks", &gpu.upload(&numbers))
            .bind("results", &results)
            .set("rounds", ROUNDS);
        for from_table in [false, true] {
            let work = Work { operations: 0, numbers: numbers.len() };
            let kernel = kernel.clone().constant("FROM_TABLE", from_table);
            meter.program("streaming", work, |program| program.list(kernel, threads))?;
        }
        let best = |amount: fn(Work) -> usize| {
            meter
                .timings
                .iter()
                .map(|it| amount(it.work) as f64 / it.seconds[0])
                .fold(0.0, f64::max)
        };
        Ok(Self { operations: best(|it| it.operations), bytes: best(|it| 4 * it.numbers) })
    }
}
