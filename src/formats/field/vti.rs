//! VTK image data, with a point array of raw doubles for each column.

use super::{Evaluate, Output, Rows, Sites, xml};
use crate::data::Axis;
use crate::error::{Result, refuse};
use crate::formats::file::{Sink, Written};
use std::io::{Seek, SeekFrom, Write};

/// Each array is preceded by its length in bytes.
const LENGTH_BYTES: u64 = size_of::<u64>() as u64;

pub(super) fn check(output: &Output) -> Result<()> {
    space(output).and(output.check_spacing())
}

/// VTK's x, y and z. A slice keeps its place, unless it is a date or a fourth coordinate.
fn space(output: &Output) -> Result<[Axis; 3]> {
    let grid = match output.sites {
        Sites::Grid(grid) if grid.varying().len() <= 3 => grid,
        _ => refuse!(
            "this format needs a grid along up to three axes; use --grid or --spacing, with \
             --slice for a fourth coordinate, or write .csv or .npy"
        ),
    };
    let named = grid.axes().iter().zip(output.coordinates);
    let placed = named.filter(|(axis, coordinate)| axis.nodes > 1 || !coordinate.dates);
    let mut axes: Vec<Axis> = placed.map(|(axis, _)| *axis).collect();
    while let Some(slice) = axes.iter().rposition(|axis| axis.nodes == 1 && axes.len() > 3) {
        axes.remove(slice);
    }
    Ok([0, 1, 2].map(|at| axes.get(at).copied().unwrap_or(Axis::fixed(0.0))))
}

pub(super) fn write(sink: &mut Sink, output: &Output, evaluate: &mut Evaluate) -> Written {
    let (width, length) = (output.columns.len(), output.column_bytes());
    let offsets: Vec<u64> = (0..width as u64).map(|at| at * (LENGTH_BYTES + length)).collect();
    sink.write_all(header(output, &offsets)?.as_bytes())?;

    // The arrays lie one after another, so a batch adds a piece to each.
    let start = sink.stream_position()?;
    let mut ends: Vec<u64> = offsets.iter().map(|offset| start + offset).collect();
    let mut append = |column: usize, bytes: &[u8]| {
        sink.seek(SeekFrom::Start(ends[column]))?;
        ends[column] += bytes.len() as u64;
        Ok(sink.write_all(bytes)?)
    };
    (0..width).try_for_each(|column| append(column, &length.to_le_bytes()))?;
    output.for_each_batch(Rows::Rising, evaluate, |_, values| {
        (0..width).try_for_each(|column| {
            let piece: Vec<_> = values.chunks(width).map(|row| row[column].to_le_bytes()).collect();
            append(column, piece.as_flattened())
        })
    })?;
    Ok(sink.write_all(b"\n</AppendedData>\n</VTKFile>\n")?)
}

fn header(output: &Output, offsets: &[u64]) -> Result<String> {
    let axes = space(output)?;
    let extent = axes.map(|axis| format!("0 {}", axis.nodes - 1)).join(" ");
    let origin = axes.map(|axis| format!("{:?}", axis.low)).join(" ");
    let step = |axis: Axis| if axis.nodes > 1 { axis.spacing() } else { 1.0 };
    let spacing = axes.map(|axis| format!("{:?}", step(axis))).join(" ");
    let names: Vec<String> = output.columns.iter().map(|name| xml::escape(name)).collect();
    let array = |(name, offset)| {
        format!(r#"<DataArray type="Float64" Name="{name}" format="appended" offset="{offset}"/>"#)
    };
    let arrays = names.iter().zip(offsets).map(array).collect::<Vec<_>>().join("\n");
    let shown = &names[0];
    Ok(format!(
        r#"<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<ImageData WholeExtent="{extent}" Origin="{origin}" Spacing="{spacing}">
<Piece Extent="{extent}">
<PointData Scalars="{shown}">
{arrays}
</PointData>
</Piece>
</ImageData>
<AppendedData encoding="raw">
_"#
    ))
}
