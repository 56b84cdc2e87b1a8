//! `vekua render`

use super::figure;
use super::region::Region;
use super::terminal::{Terminal, check_output};
use clap::Args;
use serde_json::json;
use std::path::PathBuf;
use vekua::{Model, Result};

/// Draw a model: a curve in 1-D, a map in 2-D, and a slice in 3-D and 4-D
#[derive(Args)]
#[command(after_help = "Example:\n  vekua render flow.model --slice t=2.5 -o flow.png")]
pub struct Render {
    /// A model that `vekua fit` wrote
    model: PathBuf,
    /// The figure to write
    #[arg(short, long, value_name = "FIGURE.png")]
    output: PathBuf,
    #[command(flatten)]
    region: Region,
}

impl Render {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        figure::check_name(&self.output)?;
        check_output(&self.output, &[&self.model])?;
        let model = Model::load(&self.model)?;
        let view = figure::View::of(&model, &self.region)?;
        let gpu = terminal.gpu()?;
        figure::write(&view.fields(&gpu, model.preview().as_ref())?, 2, &self.output)?;
        let summary =
            json!({ "output": self.output.to_string_lossy(), "adapter": gpu.adapter().name });
        terminal.result(&format!("wrote {}", self.output.display()), &summary);
        Ok(())
    }
}
