//! A bare picture with one pixel for each node.

use super::{Evaluate, Output, Rows, finite_range};
use crate::error::{Result, refuse};
use crate::formats::file::{Sink, Written};
use image::{ImageFormat, Rgba, RgbaImage};

/// The most pixels of a PNG that is read as samples or written as a field. Both hold it in memory.
pub const MAX_PIXELS: usize = 25_000_000;

pub(super) fn check(output: &Output) -> Result<()> {
    let [x, y] = output.plane()?;
    let pixels = x.nodes * y.nodes;
    if pixels > MAX_PIXELS {
        refuse!(
            "the grid has {pixels} nodes and a PNG's limit is {MAX_PIXELS}; \
             make it coarser, or write .tif or .npy"
        );
    }
    output.check_one_column()
}

pub(super) fn write(sink: &mut Sink, output: &Output, evaluate: &mut Evaluate) -> Written {
    let [width, height] = output.plane()?.map(|axis| axis.nodes);
    let mut values = Vec::with_capacity(width * height);
    output.for_each_batch(Rows::Falling, evaluate, |_, batch| {
        values.extend_from_slice(batch);
        Ok(())
    })?;
    let (low, high) = finite_range(values.iter());
    let picture = RgbaImage::from_fn(width as u32, height as u32, |x, from_top| {
        let value = values[from_top as usize * width + x as usize];
        if !value.is_finite() {
            return Rgba([0; 4]);
        }
        let fraction = if high > low { (value - low) / (high - low) } else { 0.5 };
        let colour = colorous::VIRIDIS.eval_continuous(fraction);
        Rgba([colour.r, colour.g, colour.b, u8::MAX])
    });
    Ok(picture.write_to(sink, ImageFormat::Png)?)
}
