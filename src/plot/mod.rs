//! Figures of maps and charts.

mod canvas;
mod chart;
mod film;
mod frame;
mod map;
mod scale;

pub use chart::{Chart, Series, Style};
pub use film::{Film, Setting};
pub use map::{Dot, Map, Palette};

use crate::error::{Result, refuse};
use canvas::Canvas;
use image::{Rgb, RgbImage, imageops};
use std::ops::RangeInclusive;

/// The width and height that a panel can have, in pixels.
pub const PANEL_PIXELS: RangeInclusive<u32> = 200..=4000;

/// What an axis shows.
#[derive(Clone, Debug, Default)]
pub struct Label {
    /// Its name.
    pub text: String,
    /// Whether its numbers are days since 1970-01-01T00:00Z.
    pub dates: bool,
}

impl Label {
    /// For an axis of plain numbers.
    pub fn named(text: &str) -> Self {
        Self { text: text.into(), dates: false }
    }
}

/// One part of a figure.
#[derive(Clone, Debug)]
pub enum Panel {
    /// A field in colour.
    Map(Map),
    /// Lines and dots.
    Chart(Chart),
}

/// Draws panels of `panel_size` pixels, in rows of `columns`.
pub fn figure(panels: &[Panel], columns: usize, panel_size: [u32; 2]) -> Result<RgbImage> {
    if panels.is_empty() || !panel_size.iter().all(|side| PANEL_PIXELS.contains(side)) {
        refuse!("a figure needs a panel, with sides of {PANEL_PIXELS:?} pixels");
    }
    let [width, height] = panel_size;
    let columns = columns.clamp(1, panels.len()) as u32;
    let rows = (panels.len() as u32).div_ceil(columns);
    let mut figure = RgbImage::from_pixel(columns * width, rows * height, Rgb([u8::MAX; 3]));
    for (panel, at) in panels.iter().zip(0..) {
        let mut canvas = Canvas::new(panel_size)?;
        match panel {
            Panel::Map(map) => map.draw(&mut canvas)?,
            Panel::Chart(chart) => chart.draw(&mut canvas)?,
        }
        let (left, top) = (at % columns * width, at / columns * height);
        imageops::replace(&mut figure, &canvas.finish(), left.into(), top.into());
    }
    Ok(figure)
}
