//! `vekua fit`

use super::region::find_axis;
use super::summary::Summary;
use super::terminal::{Phase, Terminal, check_output};
use clap::Args;
use std::path::PathBuf;
use std::time::Instant;
use vekua::formats::{self, Crs, Selection};
use vekua::{FitOptions, Method, Outliers, Result};

/// Fit a smooth field to scattered samples
#[derive(Args)]
#[command(after_help = "Examples:
  vekua fit survey.csv -o survey.model --plot survey.png
  vekua fit stations.csv -o rain.model --coords east,north,date --values rain --nodata -9999")]
pub struct Fit {
    /// A text table or a .npy array with a sample on each row, or a PNG with transparent gaps
    data: PathBuf,
    /// The model to write, a safetensors file
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// One to four coordinate columns, by name or number [default: those before the value]
    #[arg(long, value_delimiter = ',', value_name = "COLUMNS")]
    coords: Vec<String>,
    /// The columns to fit, by name or number [default: the last]
    #[arg(long, value_delimiter = ',', value_name = "COLUMNS")]
    values: Vec<String>,
    /// Numbers that stand for a missing value
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, value_name = "NUMBER")]
    nodata: Vec<f64>,
    /// A column of standard errors, to weight the samples by
    #[arg(long, value_name = "COLUMN")]
    sigma: Option<String>,
    /// The coordinate that is not space; a column of dates is one already
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// The reference system of x and y, for GeoTIFF output
    #[arg(long, value_name = "EPSG:n")]
    crs: Option<Crs>,
    /// Fit the logarithm, so that the field stays positive
    #[arg(long)]
    log: bool,
    /// What to do with isolated gross errors
    #[arg(long, value_enum, default_value_t)]
    outliers: Outliers,
    /// How to fit
    #[arg(long, value_enum, default_value_t)]
    method: Method,
    /// Give the best field within this many parameters
    #[arg(long, value_name = "N")]
    max_parameters: Option<usize>,
    /// The ridge of the linear solves [default: from the data; 1e-5 for paper]
    #[arg(long, allow_hyphen_values = true, value_name = "R")]
    ridge: Option<f64>,
    /// Adam steps [default: 300 for each of paper's blocks, 2000 for siren and grid]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// The same seed gives the same model on the same adapter
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Also draw the field, the samples and the held-out residuals
    #[arg(long, value_name = "FIGURE.png")]
    plot: Option<PathBuf>,
}

impl Fit {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let start = Instant::now();
        check_output(&self.output, &[&self.data])?;
        if let Some(plot) = &self.plot {
            formats::check_figure(plot, &["png"])?;
            check_output(plot, &[&self.data, &self.output])?;
        }
        let selection = Selection {
            coords: self.coords,
            values: self.values,
            sigma: self.sigma,
            nodata: self.nodata,
        };
        let loaded =
            terminal.timed(Phase::Reading, || formats::read_samples(&self.data, &selection))?;
        terminal.warn(&loaded.notes);
        let options = FitOptions {
            method: self.method,
            seed: self.seed,
            max_parameters: self.max_parameters,
            ridge: self.ridge,
            steps: self.steps,
            outliers: self.outliers,
            log: self.log,
            time: self
                .time
                .map(|name| find_axis(loaded.samples.coordinates(), &name))
                .transpose()?,
            crs: self.crs,
        };

        let gpu = terminal.gpu()?;
        let fit = terminal.with_bar("fitting", |progress| {
            let fit = || vekua::fit_with_progress(&gpu, &loaded.samples, &options, progress);
            terminal.timed(Phase::Computing, fit)
        })?;
        terminal.warn(&fit.warnings);
        fit.model.save(&self.output)?;
        let summary =
            Summary { fit: &fit, loaded: &loaded, seconds: start.elapsed().as_secs_f64() };
        if let Some(plot) = &self.plot {
            fit.plot(&gpu, &loaded.samples, plot)?;
        }
        terminal.warn(&summary.outlier_warnings());
        terminal.result(&summary.text(), &summary.json(gpu.adapter()));
        Ok(())
    }
}
