//! The values alone, as a NumPy array of doubles.

use super::{Evaluate, Output, Rows};
use crate::formats::file::{Sink, Written};
use npyz::{WriteOptions, WriterBuilder};

pub(super) fn write(sink: &mut Sink, output: &Output, evaluate: &mut Evaluate) -> Written {
    let columns = Some(output.columns.len()).filter(|&columns| columns > 1);
    let shape: Vec<u64> =
        output.extents().into_iter().rev().chain(columns).map(|n| n as u64).collect();
    let mut array =
        WriteOptions::<f64>::new().default_dtype().shape(&shape).writer(sink).begin_nd()?;
    output.for_each_batch(Rows::Rising, evaluate, |_, values| {
        Ok(array.extend(values.iter().copied())?)
    })?;
    Ok(array.finish()?)
}
