//! A field's values at points or on a grid. Each format is one file here and one arm of [`writer`].

mod asc;
mod csv;
mod notation;
mod npy;
mod png;
mod tif;
mod vti;
mod xml;

pub use png::MAX_PIXELS;

use super::Crs;
use super::file::{self, Sink, Written};
use crate::data::{Axis, Coordinate, Grid};
use crate::error::{Error, Result, refuse};
use std::borrow::Cow;
use std::path::Path;

const BATCH_POINTS: usize = 1 << 18;
/// Scattered points are cheaper the more are evaluated together, so theirs hold this many values.
const SCATTERED_VALUES: usize = 1 << 25;

/// Where a field is evaluated.
#[derive(Clone, Copy, Debug)]
pub enum Sites<'a> {
    /// Points, one row after another. A point that holds NaN gets blank values.
    Points(&'a [f64]),
    /// The nodes of a grid.
    Grid(&'a Grid),
}

/// What [`write_field`] writes.
#[derive(Clone, Copy, Debug)]
pub struct Output<'a> {
    /// The places.
    pub sites: Sites<'a>,
    /// The names and kinds of their coordinates.
    pub coordinates: &'a [Coordinate],
    /// The names of the values at each place.
    pub columns: &'a [String],
    /// The reference system of a grid's two varying axes, east and then north. A GeoTIFF holds it.
    pub crs: Option<Crs>,
}

/// The order of the rows of a grid along two axes.
#[derive(Clone, Copy, PartialEq)]
enum Rows {
    /// The sites' own order, which suits any sites.
    Rising,
    /// The largest y first, as rasters have it.
    Falling,
}

type Evaluate<'a> = dyn FnMut(&[f64]) -> Result<Vec<f64>> + 'a;
type Writer = fn(&mut Sink, &Output, &mut Evaluate) -> Written;

/// Writes a field in the format of the path's extension, a batch of points at a time.
///
/// `evaluate` maps finite row-major points to a row of `output.columns` for each; NaN is blank.
pub fn write_field(
    path: &Path,
    output: &Output,
    evaluate: &mut dyn FnMut(&[f64]) -> Result<Vec<f64>>,
) -> Result<()> {
    let write = writer(path, output)?;
    file::write_whole(path, |sink| write(sink, output, evaluate))
}

/// Refuses what [`write_field`] would refuse, without evaluating or writing.
pub fn check_field(path: &Path, output: &Output) -> Result<()> {
    writer(path, output).and_then(|_| file::check_writable(path))
}

fn writer(path: &Path, output: &Output) -> Result<Writer> {
    let dims = output.coordinates.len();
    let consistent = match output.sites {
        Sites::Points(points) => points.len().is_multiple_of(dims),
        Sites::Grid(grid) => grid.axes().len() == dims,
    };
    if !consistent || dims == 0 || output.columns.is_empty() {
        refuse!(
            "{}: an output needs a column, and {dims} coordinates for each site",
            path.display()
        );
    }
    let (write, suitable): (Writer, _) = match file::extension(path).as_str() {
        "csv" => (csv::write, Ok(())),
        "npy" => (npy::write, Ok(())),
        "asc" => (asc::write, asc::check(output)),
        "tif" | "tiff" => (tif::write, tif::check(output)),
        "vti" => (vti::write, vti::check(output)),
        "png" => (png::write, png::check(output)),
        _ => refuse!(
            "{}: the extension names no format; use .csv, .npy, .asc, .tif, .vti or .png",
            path.display()
        ),
    };
    suitable.map(|()| write).map_err(|error| file::blame(path, error))
}

impl Output<'_> {
    /// The horizontal and the vertical axis of a raster.
    fn plane(&self) -> Result<[Axis; 2]> {
        match self.sites {
            Sites::Grid(grid) if let [x, y] = grid.varying()[..] => {
                Ok([grid.axes()[x], grid.axes()[y]])
            }
            _ => refuse!(
                "this format needs a grid with two or more nodes along exactly two axes; use \
                 --grid or --spacing, with --slice for other coordinates, or write .csv or .npy"
            ),
        }
    }

    fn check_one_column(&self) -> Result<()> {
        if self.columns.len() > 1 {
            refuse!(
                "this format holds one column, not {}; write .tif, .csv or .npy",
                self.columns.join(", ")
            );
        }
        Ok(())
    }

    /// A format that places nodes by their spacing needs one.
    fn check_spacing(&self) -> Result<()> {
        if let Sites::Grid(grid) = self.sites
            && let Some(&flat) = grid.varying().iter().find(|&&at| grid.axes()[at].spacing() == 0.0)
        {
            let name = &self.coordinates[flat].name;
            refuse!("the grid has no extent along {name}; give it one with --bounds");
        }
        Ok(())
    }

    /// The size of one column's values as doubles.
    fn column_bytes(&self) -> u64 {
        self.extents().iter().product::<usize>() as u64 * size_of::<f64>() as u64
    }

    /// The number of sites along each varying axis, the fastest first.
    fn extents(&self) -> Vec<usize> {
        match self.sites {
            Sites::Points(points) => vec![points.len() / self.coordinates.len()],
            Sites::Grid(grid) => grid.varying().iter().map(|&at| grid.axes()[at].nodes).collect(),
        }
    }

    /// Passes the points and values of every site to `consume`, in order.
    fn for_each_batch(
        &self,
        rows: Rows,
        evaluate: &mut Evaluate,
        mut consume: impl FnMut(&[f64], &[f64]) -> Written,
    ) -> Written {
        let (dims, sites) = (self.coordinates.len(), self.extents().iter().product());
        let width = self.columns.len();
        let batch = match self.sites {
            Sites::Points(_) => (SCATTERED_VALUES / width).next_multiple_of(BATCH_POINTS),
            Sites::Grid(_) => BATCH_POINTS,
        };
        for start in (0..sites).step_by(batch) {
            let end = (start + batch).min(sites);
            let points = match self.sites {
                Sites::Points(points) => Cow::from(&points[start * dims..end * dims]),
                Sites::Grid(grid) if rows == Rows::Falling => {
                    let [x, y] = self.plane()?;
                    let (mut points, vertical) = (grid.points(start..end), grid.varying()[1]);
                    for (point, node) in points.chunks_mut(dims).zip(start..) {
                        point[vertical] = y.node(y.nodes - 1 - node / x.nodes);
                    }
                    points.into()
                }
                Sites::Grid(grid) => grid.points(start..end).into(),
            };
            let values = self.values(&points, evaluate)?;
            for (points, values) in
                points.chunks(BATCH_POINTS * dims).zip(values.chunks(BATCH_POINTS * width))
            {
                consume(points, values)?;
            }
        }
        Ok(())
    }

    /// Evaluates the finite points and leaves the others blank.
    fn values(&self, points: &[f64], evaluate: &mut Evaluate) -> Result<Vec<f64>> {
        let (dims, width) = (self.coordinates.len(), self.columns.len());
        let mut checked = |points: &[f64]| {
            let values = if points.is_empty() { Vec::new() } else { evaluate(points)? };
            if values.len() != points.len() / dims * width {
                return Err(Error::Internal("a field gave the wrong number of values".into()));
            }
            Ok(values)
        };
        let finite = |numbers: &[f64]| numbers.iter().all(|number| number.is_finite());
        if finite(points) {
            return checked(points);
        }
        let known: Vec<&[f64]> = points.chunks(dims).filter(|point| finite(point)).collect();
        let known = checked(&known.concat())?;
        let mut values = vec![f64::NAN; points.len() / dims * width];
        let rows = values.chunks_mut(width).zip(points.chunks(dims));
        for ((row, _), known) in rows.filter(|(_, point)| finite(point)).zip(known.chunks(width)) {
            row.copy_from_slice(known);
        }
        Ok(values)
    }
}

/// The least and the greatest finite value; infinite and reversed if there is none.
fn finite_range<'a>(values: impl Iterator<Item = &'a f64>) -> (f64, f64) {
    crate::math::span(values.copied().filter(|value| value.is_finite())).into()
}
