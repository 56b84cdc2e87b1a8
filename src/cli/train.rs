//! `vekua train`

use super::terminal::{Bar, Phase, Terminal, check_output};
use clap::Args;
use std::cell::Cell;
use std::path::PathBuf;
use vekua::formats::rounded;
use vekua::{Basis, Error, Loss, Pde, Result, TrainOptions, Training, TrainingFiles};

/// A line of progress is printed this often in a training, so that a log shows it too.
const NOTES: usize = 20;

/// Train a network to step waves, heat or flow, from the physics alone
#[derive(Args)]
#[command(after_help = "Example:\n  vekua train heat -o heat.safetensors --steps 2000")]
pub struct Train {
    /// What it will step
    #[arg(value_enum, ignore_case = true)]
    equation: Pde,
    /// The file for the weights. The losses and the checkpoint are written beside it
    #[arg(short, long, value_name = "WEIGHTS")]
    output: PathBuf,
    /// Go on from the checkpoint of an interrupted training, with its settings
    #[arg(long)]
    resume: bool,
    /// What the coefficients multiply [default: legendre]
    #[arg(long, value_enum, ignore_case = true)]
    basis: Option<Basis>,
    /// Take the paper's loss, constant rate of 1e-4, batch of 50, pool of 1000 and single pass
    #[arg(long)]
    paper: bool,
    /// What is lowered [default: energy]
    #[arg(long, value_enum, ignore_case = true)]
    loss: Option<Loss>,
    /// Adam's steps
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// Its greatest learning rate
    #[arg(long, value_name = "R")]
    rate: Option<f64>,
    /// Keep the rate there, rather than let it rise and fall
    #[arg(long)]
    constant_rate: bool,
    /// The domains in a batch
    #[arg(long, value_name = "N")]
    batch: Option<usize>,
    /// The domains in the pool
    #[arg(long, value_name = "N")]
    pool: Option<usize>,
    /// Their cells, such as 20x12 [default: several small shapes]
    #[arg(long, value_name = "XxY", value_parser = cells)]
    cells: Option<[usize; 2]>,
    /// The channels of the hidden layers
    #[arg(long, value_name = "N")]
    width: Option<usize>,
    /// How often the network is applied for each stage of a step
    #[arg(long, value_name = "N")]
    passes: Option<usize>,
    /// The unseen scenes on which its error is measured at the end
    #[arg(long, value_name = "N")]
    trials: Option<usize>,
    /// Equal seeds give equal weights on one adapter
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

fn cells(text: &str) -> std::result::Result<[usize; 2], &'static str> {
    let parts = text.split_once(['x', 'X']).map(|(x, y)| (x.trim().parse(), y.trim().parse()));
    if let Some((Ok(x), Ok(y))) = parts {
        Ok([x, y])
    } else {
        Err("expected two counts, like 20x12")
    }
}

/// How a network's typical error is told.
pub fn typical(error: Option<f64>) -> String {
    match error {
        Some(error) => format!("whose typical error is {}%", rounded(100.0 * error, 2)),
        None => "whose error was not measured".into(),
    }
}

impl Train {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let files = TrainingFiles::new(&self.output);
        for path in [&files.weights, &files.checkpoint, &files.table, &files.chart] {
            check_output(path, &[])?;
        }
        let checkpoint = files.checkpoint.display();
        let options = match (files.interrupted()?, self.resume) {
            (None, false) => self.options(None),
            (Some(earlier), true) => self.options(Some(earlier)),
            (Some(_), false) => {
                return Err(Error::Input(format!(
                    "{checkpoint} holds an interrupted training; add --resume, or remove that file"
                )));
            }
            (None, true) => {
                return Err(Error::Input(format!(
                    "there is no {checkpoint} to resume from; leave --resume out to start afresh"
                )));
            }
        };
        let (gpu, bar, noted) = (terminal.gpu()?, Bar::new(), Cell::new(0));
        let watcher = |training: Training| match training {
            Training::Learned(losses) => {
                let part = NOTES * losses.step / options.steps;
                if part > noted.replace(part) {
                    let (step, share) = (losses.step, rounded(losses.per_pass, 2));
                    bar.note(&format!(
                        "step {step}: a pass leaves {share} of the squared residual"
                    ));
                }
                bar.show("training", losses.step as f64 / options.steps as f64);
            }
            Training::Tried(done) => bar.show("measuring", done as f64 / options.trials as f64),
            _ => (),
        };
        let weights =
            terminal.timed(Phase::Computing, || vekua::train(&gpu, &options, &files, &watcher))?;
        drop(bar);
        let card = weights.card();
        let text = format!(
            "trained for {} s a network for {}, {}\nwrote {}, {} and {}",
            rounded(card.seconds, 3),
            card.equation.name(),
            typical(card.typical_error),
            files.weights.display(),
            files.table.display(),
            files.chart.display()
        );
        let mut json = serde_json::json!(card);
        json["adapter"] = gpu.adapter().name.clone().into();
        terminal.result(&text, &json);
        Ok(())
    }

    /// The settings that are given, over those of an earlier training or else the defaults.
    fn options(&self, earlier: Option<TrainOptions>) -> TrainOptions {
        let equation = self.equation;
        let mut options = earlier.unwrap_or_else(|| TrainOptions::new(equation));
        if self.paper {
            options = options.as_in_the_paper();
        }
        options.equation = equation;
        options.basis = self.basis.unwrap_or(options.basis);
        options.loss = self.loss.unwrap_or(options.loss);
        options.steps = self.steps.unwrap_or(options.steps);
        options.rate = self.rate.unwrap_or(options.rate);
        options.constant_rate |= self.constant_rate;
        options.batch = self.batch.unwrap_or(options.batch);
        options.pool = self.pool.unwrap_or(options.pool);
        options.cells = self.cells.or(options.cells);
        options.width = self.width.unwrap_or(options.width);
        options.passes = self.passes.unwrap_or(options.passes);
        options.trials = self.trials.unwrap_or(options.trials);
        options.seed = self.seed.unwrap_or(options.seed);
        options
    }
}
