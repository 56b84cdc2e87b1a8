//! One map after another in the same frame, for fields that can be sampled at its pixels.

use super::canvas::{Anchor, Area, Canvas, INK};
use super::frame::Frame;
use super::scale::Scale;
use super::{Label, Palette};
use crate::error::Result;
use image::{Rgb, RgbImage, imageops};

const SOLID: [u8; 3] = [150, 150, 150];
/// Few enough that two palettes and the text's greys fit a GIF.
const SHADES: usize = 96;
/// A domain that is longer than this for its width is stretched.
const MAX_ASPECT: f64 = 12.0;
/// The room beside the field, and above and below it, in pixels.
const MARGINS: [f64; 2] = [150.0, 100.0];

/// Axes, a colour bar and outlines, which are drawn once.
pub struct Film {
    backdrop: RgbImage,
    area: Area,
    /// How much light the outlines let through, for each pixel of the area.
    veil: Vec<u8>,
    shades: Vec<[u8; 3]>,
    range: [f64; 2],
    em: f64,
}

/// What stays the same throughout a [`Film`].
pub struct Setting<'a> {
    /// The domain's width and height.
    pub size: [f64; 2],
    /// About how many pixels its longer side takes.
    pub pixels: f64,
    /// The text beside the colour bar.
    pub label: &'a str,
    /// The ends of the colour scale.
    pub range: [f64; 2],
    /// Its colours.
    pub palette: Palette,
    /// The solids' edges, in fractions of the domain.
    pub edges: &'a [[[f64; 2]; 2]],
}

impl Film {
    /// Lays the frame out.
    pub fn new(setting: &Setting) -> Result<Self> {
        let Setting { size, pixels, label, range, palette, edges } = *setting;
        let aspect = (size[0] / size[1]).clamp(1.0 / MAX_ASPECT, MAX_ASPECT);
        let sides = [pixels * aspect.min(1.0) + MARGINS[0], pixels / aspect.max(1.0) + MARGINS[1]];
        let panel = sides.map(|side| side as u32).map(|side| side.max(200));
        let scale = |text: &str, ends: [f64; 2]| {
            Scale::covering(&Label::named(text), false, ends.into_iter(), 0.0)
        };
        let (x, y, colours) =
            (scale("x", [0.0, size[0]]), scale("y", [0.0, size[1]]), scale(label, range));
        let (mut canvas, mut outlines) = (Canvas::new(panel)?, Canvas::new(panel)?);
        let frame = Frame::new(&canvas, [&x, &y], Some(&colours), Some(aspect));
        let shade = |index: usize| palette.colour(index as f64 / SHADES as f64).unwrap_or_default();
        if let Some((bar, _)) = frame.bar {
            canvas.paint(bar, |[_, fraction]| {
                Some(shade((fraction * SHADES as f64).round() as usize))
            });
        }
        frame.draw(&mut canvas, "")?;
        let (area, em) = (frame.area, canvas.em);
        for &[from, to] in edges {
            outlines.stroke(area.at(from), area.at(to), INK);
        }
        let outlines = outlines.finish();
        let veil = area.pixels().map(|pixel| outlines[pixel].0[0]).collect();
        let shades = (0..=SHADES).map(shade).map(|it| [it.0, it.1, it.2]).collect();
        Ok(Self { backdrop: canvas.finish(), area, veil, shades, range, em })
    }

    /// The centres of the pixels, in fractions of the domain.
    pub fn places(&self) -> Vec<[f64; 2]> {
        let Area { left, width, height, .. } = self.area;
        let place = |(x, y)| {
            [
                (f64::from(x) + 0.5 - left) / width,
                (self.area.bottom() - f64::from(y) - 0.5) / height,
            ]
        };
        self.area.pixels().map(place).collect()
    }

    /// The picture of a value at each of [`Self::places`]. NaN is solid.
    pub fn picture(&self, title: &str, values: &[f32]) -> Result<RgbImage> {
        let mut picture = self.backdrop.clone();
        let [low, per_shade] = [self.range[0], SHADES as f64 / (self.range[1] - self.range[0])];
        for ((pixel, &value), &light) in self.area.pixels().zip(values).zip(&self.veil) {
            let shade = ((f64::from(value) - low) * per_shade + 0.5) as usize;
            let colour = if value.is_nan() { SOLID } else { self.shades[shade.min(SHADES)] };
            picture[pixel] =
                Rgb(colour.map(|part| (u16::from(part) * u16::from(light) / 255) as u8));
        }
        let mut strip = Canvas::new([picture.width(), (1.6 * self.em) as u32])?;
        strip.em = self.em;
        let room = strip.width - self.area.left;
        strip.text(
            &strip.shorten(title, 1.1, room),
            [self.area.left, 0.8 * self.em],
            Anchor::Start,
            1.1,
        )?;
        imageops::replace(&mut picture, &strip.finish(), 0, (self.area.top - 2.1 * self.em) as i64);
        Ok(picture)
    }
}
