//! Smooth text, lines and dots, placed in pixels from the top left.

use crate::error::{Error, Result};
use image::RgbImage;
use plotters::prelude::*;
use plotters::style::{FontStyle, register_font};
use rayon::prelude::*;
use std::fmt::Display;
use std::sync::LazyLock;

/// Plotters draws on whole pixels, so it is given finer ones, which are then averaged.
const OVERSAMPLING: u32 = 3;
/// One row of the fine pixels within a pixel.
type Span = [[u8; 3]; OVERSAMPLING as usize];
const FONT: &str = "DejaVu Sans";

static FONT_LOADED: LazyLock<bool> = LazyLock::new(|| {
    register_font(FONT, FontStyle::Normal, include_bytes!("../../assets/DejaVuSans.ttf")).is_ok()
});

pub(super) const INK: RGBColor = RGBColor(30, 30, 30);

/// A rectangle on whole pixels.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub fn right(&self) -> f64 {
        self.left + self.width
    }

    pub fn bottom(&self) -> f64 {
        self.top + self.height
    }

    /// Its pixels, row after row from the top.
    pub fn pixels(&self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let columns = self.left as u32..self.right() as u32;
        (self.top as u32..self.bottom() as u32)
            .flat_map(move |y| columns.clone().map(move |x| (x, y)))
    }

    /// The pixel at fractions of the width and the height, from the bottom left.
    pub fn at(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.left + x * self.width, self.bottom() - y * self.height]
    }
}

/// How text lies relative to its position.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
    /// Centred, and read from below.
    Upward,
}

pub(super) struct Canvas {
    image: RgbImage,
    pub width: f64,
    pub height: f64,
    /// The height of ordinary text, and the unit of all margins.
    pub em: f64,
}

impl Canvas {
    pub fn new([width, height]: [u32; 2]) -> Result<Self> {
        if !*FONT_LOADED {
            return Err(failed("the font is unreadable"));
        }
        let mut image = RgbImage::new(width * OVERSAMPLING, height * OVERSAMPLING);
        image.fill(u8::MAX);
        let em = (8.5 + f64::from(width.min(height)) / 70.0).round();
        Ok(Self { image, width: width.into(), height: height.into(), em })
    }

    pub fn finish(self) -> RgbImage {
        const PARTS: u16 = (OVERSAMPLING * OVERSAMPLING) as u16;
        let width = self.width as usize;
        let mut picture = RgbImage::new(self.width as u32, self.height as u32);
        let bands = self.image.par_chunks(width * size_of::<Span>() * OVERSAMPLING as usize);
        picture.par_chunks_mut(3 * width).zip(bands).for_each(|(row, band)| {
            let spans: &[Span] = bytemuck::cast_slice(band);
            for (column, pixel) in row.as_chunks_mut().0.iter_mut().enumerate() {
                let mut sum = [PARTS / 2; 3];
                for line in 0..OVERSAMPLING as usize {
                    for [red, green, blue] in spans[line * width + column] {
                        sum = [sum[0] + red as u16, sum[1] + green as u16, sum[2] + blue as u16];
                    }
                }
                *pixel = sum.map(|total| (total / PARTS) as u8);
            }
        });
        picture
    }

    /// The width of text whose height is `size` times the ordinary one.
    pub fn measure(&self, text: &str, size: f64) -> f64 {
        let width = self.font(size).box_size(text).map_or(0, |(width, _)| width);
        f64::from(width) / f64::from(OVERSAMPLING)
    }

    /// Centred text, made smaller and then shorter until it is at most `room` long.
    pub fn caption(
        &mut self,
        text: &str,
        at: [f64; 2],
        anchor: Anchor,
        size: f64,
        room: f64,
    ) -> Result<()> {
        let size = (size * room / self.measure(text, size)).clamp(0.8, size);
        self.text(&self.shorten(text, size, room), at, anchor, size)
    }

    /// One line of text that is at most `room` long.
    pub fn shorten(&self, text: &str, size: f64, room: f64) -> String {
        let printable = |symbol: char| if symbol.is_control() { ' ' } else { symbol };
        let mut text: String = text.chars().take(300).map(printable).collect();
        while self.measure(&text, size) > room + 1.0 && text.pop().is_some() && text.pop().is_some()
        {
            text.push('…');
        }
        text
    }

    /// Text whose digits are centred across the line through `[x, y]`.
    pub fn text(&mut self, text: &str, [x, y]: [f64; 2], anchor: Anchor, size: f64) -> Result<()> {
        let length = self.measure(text, size);
        // Plotters puts the baseline half the font's size below the position.
        let rise = 0.19 * size * self.em;
        let (start, turn) = match anchor {
            Anchor::Start => ([x, y - rise], FontTransform::None),
            Anchor::Middle => ([x - length / 2.0, y - rise], FontTransform::None),
            Anchor::End => ([x - length, y - rise], FontTransform::None),
            Anchor::Upward => ([x - rise, y + length / 2.0], FontTransform::Rotate270),
        };
        let style = self.font(size).transform(turn).color(&INK);
        self.backend().draw_text(text, &style, fine(start)).map_err(failed)
    }

    pub fn line(
        &mut self,
        from: [f64; 2],
        to: [f64; 2],
        width: f64,
        colour: RGBColor,
    ) -> Result<()> {
        let style = colour.stroke_width((width * f64::from(OVERSAMPLING)).round() as u32);
        self.backend().draw_line(fine(from), fine(to), &style).map_err(failed)
    }

    /// A line of one pixel that shows however short it is, for outlines of many edges.
    pub fn stroke(&mut self, from: [f64; 2], to: [f64; 2], RGBColor(red, green, blue): RGBColor) {
        let [from, to] = [from, to].map(|end| glam::DVec2::from(end) * f64::from(OVERSAMPLING));
        let steps = from.distance(to).ceil().max(1.0);
        for step in 0..=steps as u32 {
            let [left, top] = (from.lerp(to, f64::from(step) / steps) - 1.0).as_uvec2().into();
            for dot in 0..OVERSAMPLING * OVERSAMPLING {
                let pixel = self
                    .image
                    .get_pixel_mut_checked(left + dot % OVERSAMPLING, top + dot / OVERSAMPLING);
                pixel.into_iter().for_each(|pixel| pixel.0 = [red, green, blue]);
            }
        }
    }

    /// A horizontal or vertical line of one sharp pixel, with both ends included.
    pub fn rule(&mut self, from: [f64; 2], to: [f64; 2], colour: RGBColor) {
        let [left, top] = [0, 1].map(|axis| from[axis].min(to[axis]).floor());
        let [right, bottom] = [0, 1].map(|axis| from[axis].max(to[axis]).floor() + 1.0);
        self.paint(Area { left, top, width: right - left, height: bottom - top }, |_| Some(colour));
    }

    pub fn outline(&mut self, area: Area, colour: RGBColor) {
        let (left, top, right, bottom) =
            (area.left - 1.0, area.top - 1.0, area.right(), area.bottom());
        for corner in [[left, top], [right, bottom]] {
            self.rule(corner, [left, bottom], colour);
            self.rule(corner, [right, top], colour);
        }
    }

    pub fn disc(&mut self, centre: [f64; 2], radius: f64, colour: RGBAColor) -> Result<()> {
        let radius = (radius * f64::from(OVERSAMPLING)).round() as u32;
        self.backend().draw_circle(fine(centre), radius, &colour, true).map_err(failed)
    }

    /// Colours each pixel of `area` by its centre's fractions of it, from the bottom left.
    pub fn paint(&mut self, area: Area, colour: impl Fn([f64; 2]) -> Option<RGBColor> + Sync) {
        let width = self.width as usize;
        let spans: &mut [Span] = bytemuck::cast_slice_mut(&mut self.image);
        let bands = spans.par_chunks_mut(width * OVERSAMPLING as usize).enumerate();
        bands.take(area.bottom() as usize).skip(area.top as usize).for_each(|(row, band)| {
            let y = (area.bottom() - row as f64 - 0.5) / area.height;
            for column in area.left as usize..width.min(area.right() as usize) {
                let x = (column as f64 + 0.5 - area.left) / area.width;
                let Some(RGBColor(red, green, blue)) = colour([x, y]) else { continue };
                for line in 0..OVERSAMPLING as usize {
                    band[line * width + column] = [[red, green, blue]; _];
                }
            }
        });
    }

    fn font(&self, size: f64) -> FontDesc<'static> {
        (FONT, size * self.em * f64::from(OVERSAMPLING)).into_font()
    }

    fn backend(&mut self) -> BitMapBackend<'_> {
        let size = self.image.dimensions();
        BitMapBackend::with_buffer(&mut self.image, size)
    }
}

fn fine(position: [f64; 2]) -> (i32, i32) {
    position.map(|pixels| (pixels * f64::from(OVERSAMPLING)).round() as i32).into()
}

fn failed(cause: impl Display) -> Error {
    Error::Internal(format!("a figure could not be drawn: {cause}"))
}
