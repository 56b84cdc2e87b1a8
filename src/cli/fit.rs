//! `vekua fit`

use super::figure;
use super::terminal::{Terminal, check_output, rounded};
use clap::Args;
use serde_json::json;
use std::path::PathBuf;
use std::time::Instant;
use vekua::formats::{self, Selection};
use vekua::{FitOptions, Method, Result};

/// Fit a smooth field to scattered samples
#[derive(Args)]
#[command(after_help = "Examples:
  vekua fit survey.csv -o survey.model --plot survey.png
  vekua fit stations.csv -o rain.model --coords east,north,date --values rain --nodata -9999")]
pub struct Fit {
    /// A text table or a .npy array, a sample on each row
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
    /// How to fit
    #[arg(long, value_enum, default_value_t)]
    method: Method,
    /// The ridge of the linear solves [default: 1e-5]
    #[arg(long, allow_hyphen_values = true, value_name = "R")]
    ridge: Option<f64>,
    /// Adam steps [default: 300 for each of paper's blocks, 2000 for siren and grid]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// The same seed gives the same model on the same adapter
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Also draw the field and the samples
    #[arg(long, value_name = "FIGURE.png")]
    plot: Option<PathBuf>,
}

impl Fit {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let start = Instant::now();
        check_output(&self.output, &[&self.data])?;
        if let Some(plot) = &self.plot {
            figure::check_name(plot)?;
            check_output(plot, &[&self.data, &self.output])?;
        }
        let selection = Selection {
            coords: self.coords,
            values: self.values,
            sigma: None,
            nodata: self.nodata,
        };
        let loaded = formats::read_samples(&self.data, &selection)?;
        terminal.warn(&loaded.notes);

        let gpu = terminal.gpu()?;
        let options = FitOptions {
            method: self.method,
            seed: self.seed,
            ridge: self.ridge,
            steps: self.steps,
        };
        let fit = terminal.with_bar("fitting", |progress| {
            vekua::fit_with_progress(&gpu, &loaded.samples, &options, progress)
        })?;
        terminal.warn(&fit.warnings);
        fit.model.save(&self.output)?;
        let seconds = start.elapsed().as_secs_f64();
        if let Some(plot) = &self.plot {
            figure::of_fit(&gpu, &fit, &loaded.samples, plot)?;
        }

        let (points, parameters) = (loaded.samples.rows(), fit.model.parameters());
        let mut text = format!(
            "{points} points ({} rows dropped), {parameters} parameters, {} s\n",
            loaded.dropped_rows,
            rounded(seconds, 2)
        );
        for column in &fit.columns {
            let error = column.validation_rmse().map_or("unknown".into(), |it| rounded(it, 3));
            text += &format!("{}: validation RMSE {error}\n", column.name);
        }
        let summary = json!({
            "method": self.method,
            "points": points,
            "dropped_rows": loaded.dropped_rows,
            "parameters": parameters,
            "validation_rmse": fit.columns[0].validation_rmse(),
            "seconds": seconds,
            "adapter": gpu.adapter().name,
        });
        terminal.result(&text, &summary);
        Ok(())
    }
}
