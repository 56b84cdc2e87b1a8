//! `vekua eval`

use super::region::Region;
use super::terminal::{Terminal, check_output};
use clap::{ArgGroup, Args};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::Instant;
use vekua::formats::{self, Output, Sites};
use vekua::{Model, Result};

/// Evaluate a model at points or on a grid
#[derive(Args)]
#[command(group(ArgGroup::new("where").required(true).args(["at", "grid", "spacing"])))]
#[command(after_help = "Examples:
  vekua eval survey.model --at wells.csv -o depths.csv
  vekua eval rain.model --grid 400x300 --slice date=2024-05-01 -o rain.npy")]
pub struct Eval {
    /// A model that `vekua fit` wrote
    model: PathBuf,
    /// The file to write: .csv, .npy or .png
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// A table of points
    #[arg(long, value_name = "POINTS", conflicts_with = "bounds")]
    at: Option<PathBuf>,
    /// Nodes from bound to bound along each coordinate, x first
    #[arg(long, value_name = "200x200")]
    grid: Option<String>,
    /// The side of a grid's square cells
    #[arg(long, allow_hyphen_values = true, value_name = "LENGTH")]
    spacing: Option<f64>,
    #[command(flatten)]
    region: Region,
}

impl Eval {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let start = Instant::now();
        check_output(&self.output, &[&self.model, self.at.as_ref().unwrap_or(&self.model)])?;
        let model = Model::load(&self.model)?;
        let (points, grid);
        let (sites, count) = if let Some(path) = &self.at {
            points = self.read_points(&model, path)?;
            (Sites::Points(&points), points.len() / model.coordinates().len())
        } else {
            grid = match (&self.grid, self.spacing) {
                (Some(counts), _) => self.region.counted(&model, counts)?,
                (None, spacing) => self.region.spaced(&model, spacing.unwrap_or_default())?,
            };
            (Sites::Grid(&grid), grid.nodes())
        };

        let columns = model.value_names();
        let output =
            Output { sites, coordinates: model.coordinates(), columns: &columns, crs: None };
        formats::check_field(&self.output, &output)?;
        let gpu = terminal.gpu()?;
        terminal.with_bar("evaluating", |progress| {
            let mut done = 0;
            formats::write_field(&self.output, &output, &mut |points| {
                progress.report(done as f64 / count as f64);
                done += points.len() / model.coordinates().len();
                model.evaluate(&gpu, points)
            })
        })?;
        let summary = json!({
            "points": count,
            "columns": columns,
            "seconds": start.elapsed().as_secs_f64(),
            "adapter": gpu.adapter().name,
        });
        terminal.result(&format!("wrote {count} points to {}", self.output.display()), &summary);
        Ok(())
    }

    /// The table supplies the coordinates that are not sliced.
    fn read_points(&self, model: &Model, path: &Path) -> Result<Vec<f64>> {
        let slices = self.region.slices(model)?;
        let free = model.coordinates().iter().zip(&slices).filter(|(_, at)| at.is_none());
        let free: Vec<_> = free.map(|(coordinate, _)| coordinate.clone()).collect();
        if free.is_empty() {
            return Ok(slices.into_iter().flatten().collect());
        }
        let given = formats::read_points(path, &free)?;
        let mut numbers = given.iter().copied();
        let rows = slices.iter().cycle().take(given.len() / free.len() * slices.len());
        Ok(rows.filter_map(|at| at.or_else(|| numbers.next())).collect())
    }
}
