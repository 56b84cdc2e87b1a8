//! A bare picture with one pixel for each node.

use super::{Evaluate, Output, finite_range};
use crate::formats::file::{Sink, Written};
use image::{ImageFormat, Rgba, RgbaImage};
use std::io;

/// The most pixels of a field written as a PNG. The colour scale needs all values in memory.
pub const MAX_PIXELS: usize = 25_000_000;

/// Why the output cannot be a picture.
pub(super) fn obstacle(output: &Output) -> Option<String> {
    let (extents, columns) = (output.extents(), output.columns);
    let pixels: usize = extents.iter().product();
    if extents.len() != 2 {
        Some(
            "a PNG needs a grid along two axes; use --grid with --slice, or write .csv or .npy"
                .into(),
        )
    } else if columns.len() > 1 {
        Some(format!("a PNG shows one column, not {}; write .csv or .npy", columns.join(", ")))
    } else if pixels > MAX_PIXELS {
        Some(format!(
            "the grid has {pixels} nodes and a PNG's limit is {MAX_PIXELS}; \
             make it coarser, or write .npy"
        ))
    } else {
        None
    }
}

pub(super) fn write(sink: &mut Sink, output: &Output, evaluate: &mut Evaluate) -> Written {
    let extents = output.extents();
    let (width, height) = (extents[0], extents[1]);
    let mut values = Vec::with_capacity(width * height);
    output.for_each_batch(evaluate, |_, batch| {
        values.extend_from_slice(batch);
        Ok(())
    })?;
    let (low, high) = finite_range(values.iter());
    let picture = RgbaImage::from_fn(width as u32, height as u32, |x, from_top| {
        let value = values[(height - 1 - from_top as usize) * width + x as usize];
        if !value.is_finite() {
            return Rgba([0; 4]);
        }
        let fraction = if high > low { (value - low) / (high - low) } else { 0.5 };
        let colour = colorous::VIRIDIS.eval_continuous(fraction);
        Rgba([colour.r, colour.g, colour.b, u8::MAX])
    });
    Ok(picture.write_to(sink, ImageFormat::Png).map_err(io::Error::other)?)
}
