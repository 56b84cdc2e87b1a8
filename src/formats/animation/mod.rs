//! Looping GIFs.

mod palette;

use super::file;
use crate::error::{Error, Result, refuse};
use gif::{Encoder, Frame, Repeat};
use image::RgbImage;
use palette::Palette;
use std::path::Path;

/// How long a frame is shown, in hundredths of a second.
const DELAY: u16 = 8;

/// Writes a GIF that loops at 12.5 frames a second.
///
/// `frame` is called once for each index from 0, in order, and gives pictures of one size.
pub fn write_animation(
    path: &Path,
    frames: usize,
    frame: &mut dyn FnMut(usize) -> Result<RgbImage>,
) -> Result<()> {
    if frames == 0 {
        refuse!("{}: an animation needs at least one frame", path.display());
    }
    file::write_whole(path, |sink| {
        let mut palette = Palette::new();
        let mut indexed = |index| -> Result<Frame> {
            let picture = frame(index)?;
            let (Ok(width @ 1..), Ok(height @ 1..)) =
                (u16::try_from(picture.width()), u16::try_from(picture.height()))
            else {
                refuse!("{}: a GIF needs sides of 1 to {} pixels", path.display(), u16::MAX);
            };
            let buffer = palette.index(&picture).into();
            let palette = Some(palette.bytes().into());
            Ok(Frame { width, height, buffer, palette, delay: DELAY, ..Frame::default() })
        };
        let mut current = indexed(0)?;
        let (width, height) = (current.width, current.height);
        let mut encoder = Encoder::new(sink, width, height, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        encoder.write_frame(&current)?;
        for index in 1..frames {
            current = indexed(index)?;
            if (current.width, current.height) != (width, height) {
                let path = path.display();
                let message = format!("{path}: frame {index} differs in size from the first");
                return Err(Error::Input(message).into());
            }
            encoder.write_frame(&current)?;
        }
        encoder.into_inner()?;
        Ok(())
    })
}
