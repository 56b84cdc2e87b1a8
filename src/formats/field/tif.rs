//! A GeoTIFF of uncompressed doubles, with a band for each column.

use super::{Evaluate, Output, Rows, xml};
use crate::data::Axis;
use crate::error::Result;
use crate::formats::Crs;
use crate::formats::file::{Sink, Written};
use std::io::{Seek, Write};
use tiff::TiffResult;
use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::{
    CompressionMethod, ExtraSamples, PhotometricInterpretation, PlanarConfiguration, SampleFormat,
    Tag,
};

/// More data need BigTIFF's 64-bit offsets. The rest of 4 GiB is left for the tags.
const MAX_CLASSIC_BYTES: u64 = 4_000_000_000;
const STRIP_BYTES: u64 = 1 << 18;
const GDAL_METADATA: Tag = Tag::Unknown(42112);

pub(super) fn check(output: &Output) -> Result<()> {
    output.plane().and(output.check_spacing())
}

pub(super) fn write(sink: &mut Sink, output: &Output, evaluate: &mut Evaluate) -> Written {
    if output.column_bytes() * output.columns.len() as u64 > MAX_CLASSIC_BYTES {
        write_as::<TiffKindBig>(sink, output, evaluate)
    } else {
        write_as::<TiffKindStandard>(sink, output, evaluate)
    }
}

fn write_as<K: TiffKind>(sink: &mut Sink, output: &Output, evaluate: &mut Evaluate) -> Written {
    let plane = output.plane()?;
    let mut encoder = TiffEncoder::<_, K>::new_generic(sink)?;
    let mut image = encoder.image_directory()?;
    let mut start = None;
    output.for_each_batch(Rows::Falling, evaluate, |_, values| {
        start.get_or_insert(image.write_data(values)?);
        Ok(())
    })?;
    describe_strips(&mut image, plane, output.columns.len(), start.unwrap_or_default())?;
    describe_place(&mut image, plane, output.crs)?;
    describe_bands(&mut image, output.columns)?;
    Ok(image.finish()?)
}

/// Declares the values that lie from `start` onward to be strips of whole rows.
fn describe_strips<K: TiffKind>(
    image: &mut DirectoryEncoder<impl Write + Seek, K>,
    [x, y]: [Axis; 2],
    bands: usize,
    start: u64,
) -> TiffResult<()> {
    let row_bytes = x.nodes as u64 * (bands * size_of::<f64>()) as u64;
    let (rows, strip_rows) = (y.nodes as u64, STRIP_BYTES.div_ceil(row_bytes));
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for row in (0..rows).step_by(strip_rows as usize) {
        offsets.push(K::convert_offset(start + row * row_bytes)?);
        lengths.push(K::convert_offset(strip_rows.min(rows - row) * row_bytes)?);
    }
    image.write_tag(Tag::ImageWidth, x.nodes as u32)?;
    image.write_tag(Tag::ImageLength, y.nodes as u32)?;
    image.write_tag(Tag::Compression, CompressionMethod::None)?;
    image.write_tag(Tag::PlanarConfiguration, PlanarConfiguration::Chunky)?;
    image.write_tag(Tag::RowsPerStrip, strip_rows as u32)?;
    image.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
    image.write_tag(Tag::StripByteCounts, K::convert_slice(&lengths))
}

fn describe_place(
    image: &mut DirectoryEncoder<impl Write + Seek, impl TiffKind>,
    [x, y]: [Axis; 2],
    crs: Option<Crs>,
) -> TiffResult<()> {
    const MODEL_TYPE: u16 = 1024;
    const RASTER_TYPE: u16 = 1025;
    const GEOGRAPHIC_CRS: u16 = 2048;
    const PROJECTED_CRS: u16 = 3072;
    const PIXEL_IS_AREA: u16 = 1;

    let [left, top] = [x.low - x.spacing() / 2.0, y.high + y.spacing() / 2.0];
    image.write_tag(Tag::ModelTiepointTag, [0.0, 0.0, 0.0, left, top, 0.0])?;
    image.write_tag(Tag::ModelPixelScaleTag, [x.spacing(), y.spacing(), 0.0])?;
    let Some(crs) = crs else { return Ok(()) };
    // GDAL reads a geographic code from the projected key too, so unlisted codes go there.
    let (model, key) = if crs.is_geographic() { (2, GEOGRAPHIC_CRS) } else { (1, PROJECTED_CRS) };
    let entry = |key, value| [key, 0, 1, value];
    let version_and_count = [1, 1, 0, 3];
    let directory = [
        version_and_count,
        entry(MODEL_TYPE, model),
        entry(RASTER_TYPE, PIXEL_IS_AREA),
        entry(key, crs.code()),
    ];
    image.write_tag(Tag::GeoKeyDirectoryTag, directory.as_flattened())
}

fn describe_bands(
    image: &mut DirectoryEncoder<impl Write + Seek, impl TiffKind>,
    names: &[String],
) -> TiffResult<()> {
    let bands = names.len();
    image.write_tag(Tag::SamplesPerPixel, u16::try_from(bands)?)?;
    image.write_tag(Tag::BitsPerSample, &vec![64u16; bands][..])?;
    image.write_tag(Tag::SampleFormat, &vec![SampleFormat::IEEEFP; bands][..])?;
    image.write_tag(Tag::PhotometricInterpretation, PhotometricInterpretation::BlackIsZero)?;
    if bands > 1 {
        image.write_tag(Tag::ExtraSamples, &vec![ExtraSamples::Unspecified; bands - 1][..])?;
    }
    image.write_tag(Tag::GdalNodata, "nan")?;

    let item = |(band, name): (usize, &String)| {
        // GDAL unescapes an item once more after parsing the XML.
        let name = xml::escape(&xml::escape(name));
        format!(r#"<Item name="DESCRIPTION" sample="{band}" role="description">{name}</Item>"#)
    };
    let items: String = names.iter().enumerate().map(item).collect();
    let mut metadata = format!("<GDALMetadata>{items}</GDALMetadata>");
    // With its closing zero it must end on an even offset, where the directory starts.
    if metadata.len().is_multiple_of(2) {
        metadata.push('\n');
    }
    image.write_tag(GDAL_METADATA, metadata.as_str())
}
