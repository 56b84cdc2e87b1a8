//! A field in colour, with dots for samples.

use super::Label;
use super::canvas::{Canvas, INK};
use super::frame::Frame;
use super::scale::Scale;
use crate::data::Axis;
use crate::error::{Result, refuse};
use plotters::style::{BLACK, Color, RGBColor};

/// Axes whose spans differ by more than this factor are stretched to fill the panel.
const MAX_ASPECT: f64 = 5.0;
/// Lets the white middle of the diverging palette show where there are only dots.
const BACKDROP: RGBColor = RGBColor(222, 222, 222);

/// Values on a grid, or only dots.
#[derive(Clone, Debug)]
pub struct Map {
    /// The text above the panel.
    pub title: String,
    /// The horizontal axis and its nodes.
    pub x: (Label, Axis),
    /// The vertical axis and its nodes.
    pub y: (Label, Axis),
    /// One for each node, with x running fastest and y rising. NaN is blank; none leaves the dots.
    pub values: Vec<f64>,
    /// The text beside the colour bar.
    pub value_label: String,
    /// The ends of the colour scale. If absent, those of the values.
    pub range: Option<[f64; 2]>,
    /// The colours.
    pub palette: Palette,
    /// Drawn over the field, and thinned out where they crowd.
    pub dots: Vec<Dot>,
}

/// A sample on a [`Map`].
#[derive(Clone, Copy, Debug)]
pub struct Dot {
    /// The horizontal position.
    pub x: f64,
    /// The vertical position.
    pub y: f64,
    /// Gives its colour. Without it, the dot is a small dark mark.
    pub value: Option<f64>,
}

/// The colours of a [`Map`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Palette {
    /// Viridis.
    Sequential,
    /// Blue through white to red, centred on zero unless a range is given.
    Diverging,
}

impl Palette {
    pub(super) fn colour(self, fraction: f64) -> Option<RGBColor> {
        let colour = match self {
            _ if fraction.is_nan() => return None,
            Self::Sequential => colorous::VIRIDIS.eval_continuous(fraction.clamp(0.0, 1.0)),
            Self::Diverging => colorous::RED_BLUE.eval_continuous(1.0 - fraction.clamp(0.0, 1.0)),
        };
        Some(RGBColor(colour.r, colour.g, colour.b))
    }
}

impl Map {
    pub(super) fn draw(&self, canvas: &mut Canvas) -> Result<()> {
        let (columns, rows) = (self.x.1.nodes, self.y.1.nodes);
        let has_field = !self.values.is_empty();
        if has_field && columns.checked_mul(rows) != Some(self.values.len()) {
            refuse!("a map of {columns} x {rows} nodes cannot show {} values", self.values.len());
        }
        let margin = if has_field { 0.0 } else { 0.02 };
        let [x, y] = [&self.x, &self.y].map(|(label, axis)| {
            Scale::covering(label, false, [axis.low, axis.high].into_iter(), margin)
        });
        let same_units = self.x.0.dates == self.y.0.dates;
        let aspect = Some(x.span() / y.span())
            .filter(|aspect| same_units && aspect.max(aspect.recip()) <= MAX_ASPECT);
        let colours = self.colour_scale();
        let coloured = has_field || self.dots.iter().any(|dot| dot.value.is_some());
        let frame = Frame::new(canvas, [&x, &y], coloured.then_some(&colours), aspect);

        if has_field {
            canvas.paint(frame.area, |at| {
                self.palette.colour(colours.fraction(self.interpolate(at)))
            });
        } else if coloured && self.palette == Palette::Diverging {
            canvas.paint(frame.area, |_| Some(BACKDROP));
        }
        if let Some((bar, _)) = frame.bar {
            canvas.paint(bar, |[_, fraction]| self.palette.colour(fraction));
        }
        self.draw_dots(canvas, &frame, [&x, &y], &colours)?;
        frame.draw(canvas, &self.title)
    }

    fn colour_scale(&self) -> Scale {
        let label = Label::named(&self.value_label);
        let values =
            self.values.iter().copied().chain(self.dots.iter().filter_map(|dot| dot.value));
        match (self.range, self.palette) {
            (Some(range), _) => Scale::covering(&label, false, range.into_iter(), 0.0),
            (None, Palette::Sequential) => Scale::covering(&label, false, values, 0.0),
            (None, Palette::Diverging) => {
                Scale::covering(&label, false, values.flat_map(|value| [value, -value]), 0.0)
            }
        }
    }

    /// Bilinear among the finite nodes around a place; NaN where they have under half the weight.
    fn interpolate(&self, [x, y]: [f64; 2]) -> f64 {
        let neighbours = |fraction: f64, nodes: usize| {
            let position = fraction * (nodes - 1) as f64;
            let (below, beyond) = (position as usize, position.fract());
            [(below, 1.0 - beyond), ((below + 1).min(nodes - 1), beyond)]
        };
        let (mut sum, mut weight) = (0.0, 0.0);
        for (row, row_weight) in neighbours(y, self.y.1.nodes) {
            for (column, column_weight) in neighbours(x, self.x.1.nodes) {
                let value = self.values[row * self.x.1.nodes + column];
                if value.is_finite() {
                    sum += row_weight * column_weight * value;
                    weight += row_weight * column_weight;
                }
            }
        }
        if weight < 0.5 { f64::NAN } else { sum / weight }
    }

    fn draw_dots(
        &self,
        canvas: &mut Canvas,
        frame: &Frame,
        [x, y]: [&Scale; 2],
        colours: &Scale,
    ) -> Result<()> {
        let place = |dot: &Dot| [x.fraction(dot.x), y.fraction(dot.y)];
        let spacing = |count: usize| (frame.area.width * frame.area.height / count as f64).sqrt();

        let marks = self.dots.iter().filter(|dot| dot.value.is_none());
        let marks = frame.thin(marks.map(|dot| (place(dot), ())), 4.0);
        let radius = (spacing(marks.len()) / 10.0).clamp(0.6, canvas.em / 8.0);
        for (pixel, ()) in marks {
            canvas.disc(pixel, radius, BLACK.mix((0.4 * radius).clamp(0.3, 0.7)))?;
        }

        let colour = |dot: &Dot| self.palette.colour(colours.fraction(dot.value?));
        let dots =
            frame.thin(self.dots.iter().filter_map(|dot| Some((place(dot), colour(dot)?))), 1.5);
        let radius = (spacing(dots.len()) / 3.0).clamp(1.3, canvas.em / 4.0);
        for (pixel, colour) in dots {
            if radius > 3.0 || !self.values.is_empty() && radius > 2.0 {
                canvas.disc(pixel, radius + 0.6, INK.mix(0.7))?;
            }
            canvas.disc(pixel, radius, colour.into())?;
        }
        Ok(())
    }
}
