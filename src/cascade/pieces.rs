//! Evaluating many points on all the host's threads.

use crate::Result;
use rayon::prelude::*;

/// The points that are in work at one time.
pub const BATCH: usize = 1 << 18;
/// Fewer points are not worth a thread.
pub const LEAST_PIECE: usize = 1 << 14;

/// What `work` gives for each thread's piece of a batch, in order. Pieces of neighbours
/// share the fewest patches.
pub fn in_pieces<T: Sync, R: Send>(
    batch: &[T],
    work: impl Fn(&[T]) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let length = batch.len().div_ceil(rayon::current_num_threads()).max(LEAST_PIECE);
    batch.par_chunks(length).map(&work).collect()
}
