//! A line or a plane through a model's space, and its panels.

use crate::data::{Axis, Coordinate, Grid, Samples};
use crate::error::{Error, Result, refuse};
use crate::plot::{Chart, Dot, Label, Map, Palette, Panel, Series, Style};
use crate::{Model, Quantity, formats};

const CURVE_NODES: usize = 2400;
const MAP_NODES: usize = 600;
/// A slice shows the samples within this fraction of the sliced coordinate's range.
const SLICE_THICKNESS: f64 = 0.025;

#[derive(Clone)]
pub struct View<'a> {
    model: &'a Model,
    grid: Grid,
    /// The one or two coordinates that the figure's axes show.
    shown: Vec<usize>,
    /// The coordinate that an animation runs along, and its extent.
    running: Option<(usize, Axis)>,
}

impl<'a> View<'a> {
    /// Shows the first two coordinates that vary, space before time, with any others at their middle.
    pub fn of(model: &'a Model, extent: Option<&[Axis]>, animated: bool) -> Result<Self> {
        let mut axes = Grid::new(extent.map_or_else(|| model.extent(), Vec::from))?.axes().to_vec();
        if axes.len() != model.coordinates().len() {
            refuse!("the extent needs an axis for each of the model's coordinates");
        }
        let mut free: Vec<usize> = (0..axes.len()).filter(|&axis| axes[axis].nodes > 1).collect();
        free.sort_by_key(|axis| !model.space().contains(axis));
        let mut shown: Vec<usize> =
            free.iter().copied().filter(|&axis| axes[axis].high > axes[axis].low).collect();
        if animated && shown.len() < 2 {
            refuse!("an animation needs two free coordinates or more; write a .png");
        }
        let running = shown.pop_if(|_| animated).map(|axis| (axis, axes[axis]));
        shown.truncate(2);
        shown.sort_unstable();
        if shown.is_empty() {
            let all_sliced = || Error::Input("every coordinate is sliced; leave one free".into());
            shown.push(*free.first().ok_or_else(all_sliced)?);
        }
        for (index, axis) in axes.iter_mut().enumerate() {
            if shown.contains(&index) {
                axis.nodes = if shown.len() == 1 {
                    CURVE_NODES
                } else {
                    MAP_NODES / if animated { 2 } else { 1 }
                };
            } else {
                *axis = Axis::fixed(axis.low.midpoint(axis.high));
            }
        }
        Ok(Self { model, grid: Grid::new(axes)?, shown, running })
    }

    /// One of an animation's evenly spaced views.
    pub fn frame(&self, index: usize, nodes: usize) -> Result<Self> {
        let mut axes = self.grid.axes().to_vec();
        if let Some((axis, extent)) = self.running {
            axes[axis] = Axis::fixed(Axis { nodes, ..extent }.node(index));
        }
        Ok(Self { grid: Grid::new(axes)?, ..self.clone() })
    }

    pub fn points(&self) -> Vec<f64> {
        self.grid.points(0..self.grid.nodes())
    }

    /// A panel for each column of the quantities' `rows`, on the given scales if there are any.
    pub fn fields(
        &self,
        quantities: &[Quantity],
        rows: &[f64],
        ranges: &[[f64; 2]],
        samples: Option<&Samples>,
    ) -> Result<Vec<Panel>> {
        let names = self.model.column_names(quantities)?;
        let all = samples.into_iter().flat_map(|it| (0..it.rows()).map(|row| it.row(row)));
        let near: Vec<_> = all.filter(|(point, _)| self.passes_near(point)).collect();
        let panel = |(column, name): (usize, &String)| {
            let (title, range) =
                (format!("{name}{}", self.slice_text()), ranges.get(column).copied());
            let values = rows.iter().skip(column).step_by(names.len()).copied();
            let &[x] = &self.shown[..] else {
                let dots = near.iter().map(|(point, _)| self.dot(point, None)).collect();
                return Panel::Map(Map {
                    values: values.collect(),
                    range,
                    ..self.map(title, name, dots)
                });
            };
            let curve = (0..)
                .map(|node| self.grid.axes()[x].node(node))
                .zip(values)
                .map(Into::into)
                .collect();
            let mut series = vec![("fit", curve, Style::Line)];
            if quantities[column % quantities.len()] == Quantity::Value && !near.is_empty() {
                let dots = near
                    .iter()
                    .map(|(point, values)| [point[x], values[column / quantities.len()]]);
                series.insert(0, ("samples", dots.collect(), Style::Dots));
            }
            self.chart(title, name, range, series)
        };
        Ok(names.iter().enumerate().map(panel).collect())
    }

    /// Errors at their places, seen along any coordinates that are not shown.
    pub fn residuals<'p>(
        &self,
        title: String,
        errors: impl Iterator<Item = (&'p [f64], f64)>,
    ) -> Panel {
        const LABEL: &str = "sample minus prediction";
        if let &[x] = &self.shown[..] {
            let dots = errors.map(|(point, error)| [point[x], error]).collect();
            return self.chart(title, LABEL, None, vec![("", dots, Style::Dots)]);
        }
        let dots = errors.map(|(point, error)| self.dot(point, Some(error))).collect();
        Panel::Map(Map { palette: Palette::Diverging, ..self.map(title, LABEL, dots) })
    }

    fn chart(
        &self,
        title: String,
        name: &str,
        range: Option<[f64; 2]>,
        series: Vec<(&str, Vec<[f64; 2]>, Style)>,
    ) -> Panel {
        let series = series.into_iter();
        Panel::Chart(Chart {
            title,
            x: self.axis(0).0,
            y: Label::named(name),
            range,
            logarithmic: false,
            series: series
                .map(|(name, points, style)| Series { name: name.into(), points, style })
                .collect(),
        })
    }

    fn map(&self, title: String, name: &str, dots: Vec<Dot>) -> Map {
        let (x, y, value_label) = (self.axis(0), self.axis(1), name.into());
        Map {
            title,
            x,
            y,
            values: Vec::new(),
            value_label,
            range: None,
            palette: Palette::Sequential,
            dots,
        }
    }

    fn dot(&self, point: &[f64], value: Option<f64>) -> Dot {
        Dot { x: point[self.shown[0]], y: point[self.shown[1]], value }
    }

    fn axis(&self, position: usize) -> (Label, Axis) {
        let index = self.shown[position];
        let coordinate = &self.model.coordinates()[index];
        (Label { text: coordinate.name.clone(), dates: coordinate.dates }, self.grid.axes()[index])
    }

    fn passes_near(&self, point: &[f64]) -> bool {
        let axes = self.grid.axes().iter().zip(self.model.bounds()).zip(point);
        axes.into_iter().all(|((axis, [low, high]), x)| {
            let reach = (high - low) * if axis.nodes == 1 { SLICE_THICKNESS } else { 1e-6 };
            (axis.low - reach..=axis.high + reach).contains(x)
        })
    }

    /// Like ` at t = 2.5`, or nothing where no coordinate is held fixed.
    fn slice_text(&self) -> String {
        let fixed =
            self.grid.axes().iter().zip(self.model.coordinates()).filter(|it| it.0.nodes == 1);
        let position = |(axis, coordinate): (&Axis, &Coordinate)| {
            format!("{} = {}", coordinate.name, formats::position_text(axis.low, coordinate))
        };
        let positions: Vec<String> = fixed.map(position).collect();
        if positions.is_empty() { String::new() } else { format!(" at {}", positions.join(", ")) }
    }
}
