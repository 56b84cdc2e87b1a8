//! `vekua render`

use super::figure::{self, View};
use super::region::{Blanking, Region};
use super::terminal::{Terminal, check_output};
use clap::Args;
use serde_json::json;
use std::path::PathBuf;
use vekua::{Model, Progress, Quantity, Result, formats};

/// The frames whose values set an animation's one colour scale.
const SCALE_FRAMES: usize = 12;

/// Draw a model: a curve in 1-D, a map in 2-D, and a slice or an animation in 3-D and 4-D
#[derive(Args)]
#[command(after_help = "Examples:
  vekua render flow.model --slice t=2.5 --std -o flow.png
  vekua render flow.model -o flow.gif")]
pub struct Render {
    /// A model that `vekua fit` wrote
    model: PathBuf,
    /// A .png, or a .gif that runs along time or else along the last free coordinate
    #[arg(short, long, value_name = "FIGURE")]
    output: PathBuf,
    /// Also draw the standard deviation
    #[arg(long)]
    std: bool,
    /// The frames of a .gif
    #[arg(long, default_value_t = 48, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=2000))]
    frames: u16,
    #[command(flatten)]
    region: Region,
    #[command(flatten)]
    blanking: Blanking,
}

impl Render {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let animated = figure::check_name(&self.output, &["png", "gif"])? == "gif";
        check_output(&self.output, &[&self.model])?;
        let model = Model::load(&self.model)?;
        let quantities = &[Quantity::Value, Quantity::Std][..1 + usize::from(self.std)];
        model.column_names(quantities)?;
        let (view, blank) = (View::of(&model, &self.region, animated)?, self.blanking.of(&model)?);
        let (gpu, samples) = (terminal.gpu()?, model.preview());
        let values = |view: &View| {
            blank.apply(&view.points(), |it| model.evaluate_with(&gpu, it, quantities))
        };
        let draw = |view: &View, ranges: &[[f64; 2]]| {
            figure::arrange(&view.fields(quantities, &values(view)?, ranges, samples.as_ref())?)
        };

        if animated {
            let frames = usize::from(self.frames);
            let probes = (0..SCALE_FRAMES).map(|frame| values(&view.frame(frame, SCALE_FRAMES)?));
            let ranges = figure::ranges(
                &probes.collect::<Result<Vec<_>>>()?.concat(),
                model.column_names(quantities)?.len(),
            );
            terminal.with_bar("drawing", |progress: Progress| {
                formats::write_animation(&self.output, frames, &mut |frame| {
                    progress.report(frame as f64 / frames as f64);
                    draw(&view.frame(frame, frames)?, &ranges)
                })
            })?;
        } else {
            formats::write_picture(&self.output, &draw(&view, &[])?)?;
        }
        let summary =
            json!({ "output": self.output.to_string_lossy(), "adapter": gpu.adapter().name });
        terminal.result(&format!("wrote {}", self.output.display()), &summary);
        Ok(())
    }
}
