//! Pictures of obstacles.

use super::file;
use super::table::check_palette;
use crate::error::{Error, Result, refuse};
use image::{DynamicImage, GrayImage, ImageDecoder, ImageReader, ImageResult, Luma};
use std::io::{Cursor, Read};
use std::path::Path;

/// The most pixels along each side of an obstacle's picture.
pub const MAX_MASK_SIDE: u32 = 8192;
const MAX_FILE_BYTES: u64 = 1 << 30;

/// How bright a PNG or a JPEG looks on a white page.
pub fn read_mask(path: &Path) -> Result<GrayImage> {
    file::read(path, |file| {
        let mut bytes = Vec::new();
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(file::unreadable)?;
        check_palette(&bytes)?;
        let reader = ImageReader::new(Cursor::new(&bytes)).with_guessed_format();
        let decoder = reader.map_err(file::unreadable)?.into_decoder().map_err(undecodable)?;
        let (width, height) = decoder.dimensions();
        if width.max(height) > MAX_MASK_SIDE {
            refuse!(
                "the picture has {width} x {height} pixels and the limit is {MAX_MASK_SIDE} a \
                 side; scale it down"
            );
        }
        let picture = upright(decoder).map_err(undecodable)?.into_luma_alpha8();
        Ok(GrayImage::from_fn(picture.width(), picture.height(), |x, y| {
            let [grey, opacity] = picture[(x, y)].0.map(u32::from);
            Luma([(255 - ((255 - grey) * opacity + 127) / 255) as u8])
        }))
    })
}

fn upright(mut decoder: impl ImageDecoder) -> ImageResult<DynamicImage> {
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

fn undecodable(cause: image::ImageError) -> Error {
    Error::Input(format!("this is not a whole PNG or JPEG ({cause}); save it as one"))
}
