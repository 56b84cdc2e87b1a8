//! The figures of `render` and `fit --plot`.

use super::region::Region;
use super::terminal::rounded;
use std::path::Path;
use vekua::data::{Axis, Grid, Samples};
use vekua::plot::{self, Chart, Dot, Label, Map, Palette, Panel, Series, Style};
use vekua::{Error, Fit, Gpu, Model, Result, formats};

const PANEL_SIZE: [u32; 2] = [900, 720];
const CURVE_NODES: usize = 2400;
const MAP_NODES: usize = 600;
/// A slice shows the samples within this fraction of the sliced coordinate's range.
const SLICE_THICKNESS: f64 = 0.025;

pub fn check_name(path: &Path) -> Result<()> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Ok(());
    }
    Err(Error::Input(format!("a figure is a PNG file; rename {} to end in .png", path.display())))
}

pub fn write(panels: &[Panel], columns: usize, path: &Path) -> Result<()> {
    formats::write_picture(path, &plot::figure(panels, columns.min(panels.len()), PANEL_SIZE)?)
}

/// Each field with its samples, beside its held-out residuals.
pub fn of_fit(gpu: &Gpu, fit: &Fit, samples: &Samples, path: &Path) -> Result<()> {
    let view = View::of(&fit.model, &Region::default())?;
    let mut panels = Vec::new();
    for (field, column) in view.fields(gpu, Some(samples))?.into_iter().zip(&fit.columns) {
        let error = column.validation_rmse().map_or("unknown".into(), |it| rounded(it, 3));
        let errors = column.held_out.iter().map(|&(row, error)| (samples.row(row).0, error));
        panels.extend([field, view.residuals(format!("held-out residuals, RMSE {error}"), errors)]);
    }
    write(&panels, 2, path)
}

/// A line or a plane through a model's space.
pub struct View<'a> {
    model: &'a Model,
    grid: Grid,
    /// The one or two coordinates that the figure's axes show.
    shown: Vec<usize>,
}

impl<'a> View<'a> {
    /// Shows the first two coordinates that vary, with any others at their middle.
    pub fn of(model: &'a Model, region: &Region) -> Result<Self> {
        let mut axes = Grid::new(region.extent(model)?)?.axes().to_vec();
        let free: Vec<usize> = (0..axes.len()).filter(|&axis| axes[axis].nodes > 1).collect();
        let mut shown = free.clone();
        shown.retain(|&axis| axes[axis].high > axes[axis].low);
        shown.truncate(2);
        if shown.is_empty() {
            let all_sliced = || Error::Input("every coordinate is sliced; leave one free".into());
            shown.push(*free.first().ok_or_else(all_sliced)?);
        }
        for (index, axis) in axes.iter_mut().enumerate() {
            if shown.contains(&index) {
                axis.nodes = if shown.len() == 1 { CURVE_NODES } else { MAP_NODES };
            } else {
                *axis = Axis::fixed(axis.low.midpoint(axis.high));
            }
        }
        Ok(Self { model, grid: Grid::new(axes)?, shown })
    }

    /// A panel for each of the model's fields.
    pub fn fields(&self, gpu: &Gpu, samples: Option<&Samples>) -> Result<Vec<Panel>> {
        let names = self.model.value_names();
        let all = self.model.evaluate(gpu, &self.grid.points(0..self.grid.nodes()))?;
        let rows = samples.into_iter().flat_map(|it| (0..it.rows()).map(|row| it.row(row)));
        let near: Vec<_> = rows.filter(|(point, _)| self.passes_near(point)).collect();
        let panel = |(output, name): (usize, &String)| {
            let values = all.iter().skip(output).step_by(names.len()).copied().collect();
            self.field(name, values, near.iter().map(|(point, values)| (*point, values[output])))
        };
        Ok(names.iter().enumerate().map(panel).collect())
    }

    fn field<'p>(
        &self,
        name: &str,
        values: Vec<f64>,
        samples: impl Iterator<Item = (&'p [f64], f64)>,
    ) -> Panel {
        let title = format!("{name}{}", self.slice_text());
        let &[x] = &self.shown[..] else {
            let dots = samples.map(|(point, _)| self.dot(point, None)).collect();
            return Panel::Map(Map { values, ..self.map(title, name, dots) });
        };
        let nodes = (0..).map(|node| self.grid.axes()[x].node(node));
        let curve = nodes.zip(values).map(Into::into).collect();
        let dots = samples.map(|(point, value)| [point[x], value]).collect();
        let series = [("samples", dots, Style::Dots), ("fit", curve, Style::Line)];
        self.chart(title, name, series.into())
    }

    /// Errors at their places, seen along any coordinates that are not shown.
    fn residuals<'p>(
        &self,
        title: String,
        errors: impl Iterator<Item = (&'p [f64], f64)>,
    ) -> Panel {
        const LABEL: &str = "sample minus prediction";
        if let &[x] = &self.shown[..] {
            let dots = errors.map(|(point, error)| [point[x], error]).collect();
            return self.chart(title, LABEL, vec![("", dots, Style::Dots)]);
        }
        let dots = errors.map(|(point, error)| self.dot(point, Some(error))).collect();
        Panel::Map(Map { palette: Palette::Diverging, ..self.map(title, LABEL, dots) })
    }

    fn chart(&self, title: String, name: &str, series: Vec<(&str, Vec<[f64; 2]>, Style)>) -> Panel {
        let series = series.into_iter();
        Panel::Chart(Chart {
            title,
            x: self.axis(0).0,
            y: Label { text: name.into(), dates: false },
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
        let position = |(axis, coordinate): (&Axis, &vekua::data::Coordinate)| {
            format!("{} = {}", coordinate.name, formats::position_text(axis.low, coordinate))
        };
        let positions: Vec<String> = fixed.map(position).collect();
        if positions.is_empty() { String::new() } else { format!(" at {}", positions.join(", ")) }
    }
}
