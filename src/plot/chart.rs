//! Lines and dots on two axes, with a legend.

use super::Label;
use super::canvas::{Anchor, Area, Canvas};
use super::frame::Frame;
use super::scale::Scale;
use crate::error::Result;
use plotters::style::{Color, RGBColor, WHITE};

/// The palette of Okabe and Ito, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
const GRID: RGBColor = RGBColor(232, 232, 232);
const LEGEND_EDGE: RGBColor = RGBColor(200, 200, 200);
const LEGEND_TEXT_SIZE: f64 = 0.9;

/// Series of points on common axes.
#[derive(Clone, Debug)]
pub struct Chart {
    /// The text above the panel.
    pub title: String,
    /// The horizontal axis.
    pub x: Label,
    /// The vertical axis.
    pub y: Label,
    /// The least and the greatest value to show, in place of those of the series.
    pub range: Option<[f64; 2]>,
    /// Whether both axes are logarithmic.
    pub logarithmic: bool,
    /// Drawn in order, each in its own colour.
    pub series: Vec<Series>,
}

/// Points of one kind on a [`Chart`].
#[derive(Clone, Debug)]
pub struct Series {
    /// Its entry in the legend; none if empty.
    pub name: String,
    /// A point that the axes cannot show, such as NaN, is left out and breaks a line.
    pub points: Vec<[f64; 2]>,
    /// How the points are drawn.
    pub style: Style,
}

/// How a [`Series`] is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// Joined in order.
    Line,
    /// One by one, and thinned out where they crowd.
    Dots,
}

impl Chart {
    pub(super) fn draw(&self, canvas: &mut Canvas) -> Result<()> {
        let [x, y] = [(0, &self.x), (1, &self.y)].map(|(axis, label)| {
            let values =
                self.series.iter().flat_map(|series| &series.points).map(|point| point[axis]);
            match self.range.filter(|_| axis == 1) {
                Some(ends) => Scale::covering(label, self.logarithmic, ends.into_iter(), 0.04),
                None => Scale::covering(label, self.logarithmic, values, 0.04),
            }
        });
        let frame = Frame::new(canvas, [&x, &y], None, None);
        let area = frame.area;
        for (at, _) in frame.x.marks.iter().filter(|(_, text)| !text.is_empty()) {
            canvas.rule(area.at([*at, 0.0]), area.at([*at, 1.0]), GRID);
        }
        for (at, _) in frame.y.marks.iter().filter(|(_, text)| !text.is_empty()) {
            canvas.rule(area.at([0.0, *at]), area.at([1.0, *at]), GRID);
        }

        let mut occupied = Vec::new();
        for (series, colour) in self.coloured() {
            let points =
                series.points.iter().map(|point| [x.fraction(point[0]), y.fraction(point[1])]);
            let visible = frame.thin(points.clone().map(|point| (point, ())), 1.5);
            if series.style == Style::Line {
                let inside = |point: &[f64; 2]| point.iter().all(|at| (0.0..=1.0).contains(at));
                let pixels = points.map(|point| inside(&point).then(|| area.at(point)));
                occupied.extend(draw_line(canvas, pixels, colour)?);
            } else {
                let radius = (1.5 * canvas.em / (visible.len() as f64).powf(1.0 / 3.0))
                    .clamp(1.0, canvas.em / 4.5);
                for (pixel, ()) in &visible {
                    canvas.disc(*pixel, radius, colour.mix((0.35 * radius).min(0.9)))?;
                }
            }
            occupied.extend(visible.into_iter().map(|(pixel, ())| pixel));
        }
        self.draw_legend(canvas, area, &occupied)?;
        frame.draw(canvas, &self.title)
    }

    fn coloured(&self) -> impl Iterator<Item = (&Series, RGBColor)> {
        self.series.iter().zip(COLOURS.into_iter().cycle())
    }

    /// Puts the legend where it hides the fewest of the `occupied` pixels.
    fn draw_legend(&self, canvas: &mut Canvas, area: Area, occupied: &[[f64; 2]]) -> Result<()> {
        let em = canvas.em;
        let (pitch, inset, indent) = ((1.15 * em).round(), (0.5 * em).round(), 2.3 * em);
        let entries: Vec<_> = self
            .coloured()
            .filter(|(series, _)| !series.name.is_empty())
            .map(|(series, colour)| {
                let name =
                    canvas.shorten(&series.name, LEGEND_TEXT_SIZE, area.width - 2.0 * indent);
                (name, series.style, colour)
            })
            .take((area.height / pitch - 1.5) as usize)
            .collect();
        let lengths = entries.iter().map(|(name, ..)| canvas.measure(name, LEGEND_TEXT_SIZE));
        let Some(longest) = lengths.reduce(f64::max) else { return Ok(()) };
        let (width, height) =
            ((indent + longest + inset).round(), entries.len() as f64 * pitch + inset);
        let place = |[right, down]: [f64; 2]| Area {
            left: (area.left + inset + right * (area.width - width - 2.0 * inset)).round(),
            top: (area.top + inset + down * (area.height - height - 2.0 * inset)).round(),
            width,
            height,
        };
        let hidden = |legend: &Area| {
            let (across, down) = (legend.left..legend.right(), legend.top..legend.bottom());
            occupied.iter().filter(|[x, y]| across.contains(x) && down.contains(y)).count()
        };
        let places = [[1.0, 0.0], [0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.5, 0.0], [0.5, 1.0]];
        let legend = places.map(place).into_iter().min_by_key(hidden).unwrap_or(area);

        canvas.paint(legend, |_| Some(WHITE));
        canvas.outline(legend, LEGEND_EDGE);
        for (row, (name, style, colour)) in entries.into_iter().enumerate() {
            let at =
                |x: f64| [legend.left + x, legend.top + inset / 2.0 + (row as f64 + 0.5) * pitch];
            match style {
                Style::Line => {
                    canvas.line(at(inset), at(indent - inset), line_width(canvas), colour)?;
                }
                Style::Dots => canvas.disc(at(indent / 2.0), em / 5.0, colour.into())?,
            }
            canvas.text(&name, at(indent), Anchor::Start, LEGEND_TEXT_SIZE)?;
        }
        Ok(())
    }
}

/// Joins neighbouring pixels, and returns places along the segments.
fn draw_line(
    canvas: &mut Canvas,
    pixels: impl Iterator<Item = Option<[f64; 2]>>,
    colour: RGBColor,
) -> Result<Vec<[f64; 2]>> {
    let width = line_width(canvas);
    let (mut pen, mut trace) = (None::<[f64; 2]>, Vec::new());
    for pixel in pixels {
        if let (Some(from), Some(to)) = (pen, pixel) {
            let length = (to[0] - from[0]).hypot(to[1] - from[1]);
            if length < 1.0 {
                continue;
            }
            canvas.line(from, to, width, colour)?;
            let steps = (length / canvas.em).floor();
            let along = |step: u32| {
                [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * f64::from(step) / steps)
            };
            trace.extend((1..steps as u32).map(along));
        }
        if let Some(joint) = pixel {
            canvas.disc(joint, width / 2.0 - 0.2, colour.into())?;
        }
        pen = pixel;
    }
    Ok(trace)
}

fn line_width(canvas: &Canvas) -> f64 {
    canvas.em / 8.0
}
