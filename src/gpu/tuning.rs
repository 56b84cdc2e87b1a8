//! How work is cut up for an adapter. It changes speed and rounding, never the meaning.

use super::{AdapterKind, Kernel, wgsl};

/// How the threads of a product's tile share what they load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// Through workgroup memory. Runs anywhere.
    Workgroup,
    /// Between the lanes of a subgroup of eight, which avoids a software adapter's slow loads.
    Subgroup,
}

impl Sharing {
    /// The part through which threads read what their neighbours have loaded, if they can.
    pub fn part(self) -> Kernel {
        match self {
            Self::Workgroup => wgsl!("lib/one_lane"),
            Self::Subgroup => wgsl!("lib/lanes"),
        }
    }
}

/// The shapes of work that suit an adapter.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// How products share loads.
    pub sharing: Sharing,
    /// The rows whose features may be stored at one time. A multiple of 4, at most 32,768.
    pub chunk_rows: usize,
    /// The rows that one workgroup of a product sums.
    pub split_rows: usize,
    /// The threads that share a sum over one chunk's rows. A multiple of 32.
    pub slices: usize,
    /// The rows of blocks that one thread takes, where they can share its loads.
    pub rows_per_thread: usize,
    /// The rows of blocks that one thread of a matrix-vector product takes; at most `lanes`.
    pub vector_rows: usize,
    /// The threads that share a long row of such a product. It divides `lanes`.
    pub row_sharers: usize,
    /// The blocks that such products get through in the time that a dispatch costs.
    pub dispatch_blocks: usize,
    /// The rows of a filter, or the points of an element, that one thread takes in turn.
    pub run_length: usize,
    /// The threads that run in step.
    pub lanes: usize,
    /// The bytes of intermediate results that a batch of small systems may fill.
    pub batch_bytes: usize,
}

impl Tuning {
    /// Many short pieces, for hardware with thousands of threads.
    pub const HARDWARE: Self = Self {
        sharing: Sharing::Workgroup,
        chunk_rows: 32_768,
        split_rows: 256,
        slices: 256,
        rows_per_thread: 1,
        vector_rows: 1,
        row_sharers: 16,
        dispatch_blocks: 100_000,
        run_length: 1,
        lanes: 64,
        batch_bytes: 96 << 20,
    };

    pub(super) fn suited_to(kind: AdapterKind, subgroups_of_eight: bool) -> Self {
        if kind != AdapterKind::Software {
            return Self::HARDWARE;
        }
        let sharing = if subgroups_of_eight { Sharing::Subgroup } else { Sharing::Workgroup };
        Self {
            sharing,
            chunk_rows: 16_384,
            split_rows: 1024,
            slices: 32,
            rows_per_thread: 3,
            vector_rows: 8,
            row_sharers: 1,
            dispatch_blocks: 30_000,
            run_length: 16,
            lanes: 8,
            batch_bytes: 8 << 20,
        }
    }
}
