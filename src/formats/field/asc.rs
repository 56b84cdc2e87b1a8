//! An ESRI ASCII grid.

use super::notation::Notation;
use super::{Evaluate, Output, Rows};
use crate::data::Axis;
use crate::error::{Result, refuse};
use crate::formats::file::{Sink, Written};
use std::io::Write;

/// Below any data. Being beyond single precision, it also makes GDAL read the grid as doubles.
const NODATA: f64 = f64::MIN;
/// The fraction of a cell by which calling the cells square may move a node.
const MAX_DRIFT: f64 = 1e-4;

pub(super) fn check(output: &Output) -> Result<()> {
    let [x, y] = output.plane()?;
    output.check_one_column()?;
    output.check_spacing()?;
    let drift = (x.spacing() - y.spacing()).abs() * (x.nodes.min(y.nodes) - 1) as f64;
    if drift > MAX_DRIFT * cell_size(x, y) {
        refuse!(
            "an ASCII grid needs square cells, and these are {} by {}; \
             use --spacing instead of --grid, or write .tif",
            x.spacing(),
            y.spacing()
        );
    }
    Ok(())
}

/// The longer axis gives it with the least rounding.
fn cell_size(x: Axis, y: Axis) -> f64 {
    if x.nodes >= y.nodes { x.spacing() } else { y.spacing() }
}

pub(super) fn write(sink: &mut Sink, output: &Output, evaluate: &mut Evaluate) -> Written {
    let [x, y] = output.plane()?;
    writeln!(sink, "ncols {}\nnrows {}", x.nodes, y.nodes)?;
    writeln!(sink, "xllcenter {:?}\nyllcenter {:?}", x.low, y.low)?;
    writeln!(sink, "cellsize {:?}\nNODATA_value {NODATA:e}", cell_size(x, y))?;
    let mut written = 0;
    output.for_each_batch(Rows::Falling, evaluate, |_, values| {
        let (notation, mut text) = (Notation::for_values(values.iter()), Vec::new());
        for &value in values {
            let number = if value.is_finite() { value.max(NODATA.next_up()) } else { NODATA };
            notation.write(number, &mut text);
            written += 1;
            text.push(if written % x.nodes == 0 { b'\n' } else { b' ' });
        }
        Ok(sink.write_all(&text)?)
    })
}
