//! `vekua bench`

use super::Terminal;
use super::replay::replay;
use clap::{Args, Subcommand};
use std::path::PathBuf;
use vekua::bench::multiwavelet::{Draws, Part, multiwavelet};
use vekua::{Method, Pde, Result, bench, formats};

/// Measure accuracy and speed on this machine
#[derive(Args)]
#[command(after_help = "Example:\n  vekua bench cascade -o results")]
pub struct Bench {
    #[command(subcommand)]
    suite: Suite,
    /// The folder to write the table and its figure to
    #[arg(short, long, global = true, value_name = "DIR")]
    output: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Suite {
    /// Table 1 and Figure 1 of "The Adaptive Vekua Cascade"
    #[command(after_help = "Example:\n  vekua bench cascade --methods paper --seeds 10 -o results")]
    Cascade {
        /// The draws of each task, each fitted from a seed of its own
        #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..=1000))]
        seeds: u64,
        /// The tasks' letters
        #[arg(long, default_value = "ABCDE")]
        tasks: String,
        /// The methods to compare
        #[arg(long, value_delimiter = ',', default_value = "grid,siren,paper,auto")]
        methods: Vec<Method>,
    },
    /// The examples and tables of the multiwavelet paper, and simulations with known answers
    #[command(after_help = "Example:\n  vekua bench multiwavelet --masks 50 -o results")]
    Multiwavelet {
        /// The random masks that each equation is run in
        #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u64).range(0..=1000))]
        masks: u64,
        /// The unseen scenes that each network is run on
        #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=1000))]
        scenes: u64,
        /// How many of them also run for 5000 steps
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=1000))]
        long: u64,
        /// The networks to run them with
        #[arg(long, value_delimiter = ',', default_value = "wave,heat,flow")]
        equations: Vec<Pde>,
        /// What to run
        #[arg(long, value_delimiter = ',', default_value = "solver,tables,unseen,long,cylinders")]
        parts: Vec<Part>,
    },
    /// The rate of each kernel, and its share of the adapter's peak
    #[command(after_help = "Example:\n  vekua bench kernels -o results")]
    Kernels,
    /// Commands in one process, as a caller of the library sees their times
    #[command(
        after_help = "Example:\n  vekua example terrain\n  vekua bench library \"fit terrain.csv -o t.model\" \"render t.model -o t.png\""
    )]
    Library {
        /// Command lines without `vekua`, each in quotes. They are split at spaces
        #[arg(required = true, value_name = "LINE")]
        lines: Vec<String>,
    },
    /// The default fit and its evaluation, from a thousand samples to ten million
    #[command(after_help = "Example:\n  vekua bench scale --max-points 1000000 -o results")]
    Scale {
        /// The most samples
        #[arg(long, default_value_t = 10_000_000, value_parser = clap::value_parser!(u32).range(1000..=100_000_000))]
        max_points: u32,
    },
}

impl Bench {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        self.output.as_deref().map(formats::create_folder).transpose()?;
        let gpu = terminal.gpu()?;
        let report = terminal.with_bar("measuring", |progress| match &self.suite {
            Suite::Cascade { seeds, tasks, methods } => {
                bench::cascade(&gpu, tasks, methods, *seeds, progress)
            }
            Suite::Scale { max_points } => bench::scale(&gpu, *max_points as usize, progress),
            &Suite::Multiwavelet { masks, scenes, long, ref equations, ref parts } => multiwavelet(
                &gpu,
                parts,
                &Draws { masks, scenes, long, equations: equations.clone() },
                progress,
            ),
            Suite::Library { lines } => replay(terminal, lines),
            Suite::Kernels => bench::kernels(&gpu, progress),
        })?;
        let (text, json) = (report.markdown(gpu.adapter()), report.json(gpu.adapter()));
        if let Some(folder) = &self.output {
            let path = |extension: &str| folder.join(report.name).with_extension(extension);
            formats::write_text(&path("md"), &text)?;
            formats::write_text(&path("json"), &format!("{json:#}\n"))?;
            if let Some(figure) = &report.figure {
                formats::write_picture(&path("png"), figure)?;
            }
        }
        terminal.result(&text, &json);
        Ok(())
    }
}
