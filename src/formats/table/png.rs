//! Pictures as tables, with a row for each pixel.

use super::{Body, Choice, Column, Kind, RowSink, Table};
use crate::error::{Error, Result, refuse};
use crate::formats::MAX_PIXELS;
use png::{BitDepth, DecodeOptions, Decoder, Limits, OutputInfo, Transformations};
use std::fmt::Display;
use std::fs::File;
use std::io::BufReader;

pub(super) const SIGNATURE: &[u8] = b"\x89PNG";
/// Four channels of 16 bits.
const MAX_PIXEL_BYTES: usize = 8;

/// Pixels from the top left, as 8 or 16 bits of grey or colour, and then of opacity.
pub(super) struct Rows {
    bytes: Vec<u8>,
    layout: OutputInfo,
}

pub(super) fn open(reader: BufReader<File>) -> Result<Table> {
    let rows = decode(reader)?;
    if rows.pixels().all(|pixel| pixel.is_none()) {
        refuse!("every pixel is transparent; make those that hold samples opaque");
    }
    let grey = rows.pixels().flatten().all(|[red, green, blue]| red == green && green == blue);
    let names: &[&str] = if grey { &["x", "y", "u"] } else { &["x", "y", "red", "green", "blue"] };
    let column = |(&name, number): (&&str, _)| Column {
        number,
        name: name.into(),
        kind: Kind::Numbers,
        counts_rows: false,
    };
    let columns = names.iter().zip(1..).map(column).collect();
    Ok(Table { columns, notes: Vec::new(), body: Body::Png(rows) })
}

fn decode(reader: BufReader<File>) -> Result<Rows> {
    let mut options = DecodeOptions::default();
    // Skipping a damaged tRNS chunk would turn gaps into samples.
    options.set_skip_ancillary_crc_failures(false);
    options.set_ignore_text_chunk(true);
    options.set_ignore_iccp_chunk(true);
    let mut decoder = Decoder::new_with_options(reader, options);
    decoder.set_limits(Limits { bytes: 2 * MAX_PIXEL_BYTES * MAX_PIXELS });
    decoder.set_transformations(Transformations::ALPHA);
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    if u64::from(width) * u64::from(height) > MAX_PIXELS as u64 {
        refuse!(
            "the picture has {width} x {height} pixels and the limit is {MAX_PIXELS}; \
             crop it or scale it down"
        );
    }
    let mut reader = decoder.read_info().map_err(damaged)?;
    refuse_impossible_palette(reader.info())?;
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let layout = reader.next_frame(&mut bytes).map_err(damaged)?;
    reader.finish().map_err(damaged)?;
    bytes.truncate(layout.buffer_size());
    Ok(Rows { bytes, layout })
}

/// Refuses bytes that are a PNG on which the decoder would panic.
pub fn check_palette(bytes: &[u8]) -> Result<()> {
    let reader = Decoder::new(std::io::Cursor::new(bytes)).read_info();
    reader.map_or(Ok(()), |reader| refuse_impossible_palette(reader.info()))
}

fn refuse_impossible_palette(info: &png::Info) -> Result<()> {
    if info.palette.as_ref().is_some_and(|rgb| rgb.len() % 3 != 0 || rgb.len() > 3 * 256) {
        return Err(damaged("its palette has an impossible length"));
    }
    Ok(())
}

impl Rows {
    pub fn read(self, choice: &Choice, sink: &mut RowSink) -> Result<()> {
        let OutputInfo { width, height, .. } = self.layout;
        let mut row = vec![0.0; choice.width];
        self.pixels().zip(0..).try_for_each(|(pixel, at)| {
            let place = [at % width, height - 1 - at / width].map(f64::from);
            let levels = pixel.map_or([f64::NAN; 3], |levels| levels.map(f64::from));
            for (cell, slot) in place.into_iter().chain(levels).zip(&choice.slots) {
                if let Some(slot) = *slot {
                    row[slot] = cell;
                }
            }
            sink(at + 1, &row)
        })
    }

    /// Each pixel's red, green and blue, unless it is wholly transparent.
    fn pixels(&self) -> impl Iterator<Item = Option<[u16; 3]>> {
        let channels = self.layout.color_type.samples();
        let deep = self.layout.bit_depth == BitDepth::Sixteen;
        let colours = if channels == 4 { [0, 1, 2] } else { [0; 3] };
        self.bytes.chunks_exact(channels << usize::from(deep)).map(move |pixel| {
            let level = |at: usize| match deep {
                true => u16::from_be_bytes([pixel[2 * at], pixel[2 * at + 1]]),
                false => pixel[at].into(),
            };
            (level(channels - 1) > 0).then(|| colours.map(level))
        })
    }
}

fn damaged(cause: impl Display) -> Error {
    Error::Input(format!("the PNG is damaged or truncated ({cause}); save it again"))
}
