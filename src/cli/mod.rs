//! The commands, a file each. Only this module prints.

mod bench;
mod completions;
mod devices;
mod eval;
mod example;
mod fit;
mod invert;
mod region;
mod render;
mod replay;
mod simulate;
mod summary;
mod terminal;
mod train;

use clap::{CommandFactory, Parser, Subcommand};
use std::process::ExitCode;
use terminal::Terminal;
use vekua::Error;

/// Continuous physical fields from samples or from equations, on any GPU.
#[derive(Parser)]
#[command(
    version,
    after_help = "Example:\n  vekua fit survey.csv -o survey.model --plot survey.png"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    terminal: Terminal,
}

#[derive(Subcommand)]
enum Command {
    Devices(devices::Devices),
    Fit(fit::Fit),
    Eval(eval::Eval),
    Render(render::Render),
    Invert(invert::Invert),
    Simulate(simulate::Simulate),
    Train(train::Train),
    Example(example::Example),
    Bench(bench::Bench),
    Completions(completions::Completions),
}

impl Command {
    fn run(self, terminal: &Terminal) -> vekua::Result<ExitCode> {
        match self {
            Self::Devices(command) => command.run(terminal),
            Self::Fit(command) => command.run(terminal),
            Self::Eval(command) => command.run(terminal),
            Self::Render(command) => command.run(terminal),
            Self::Invert(command) => command.run(terminal),
            Self::Simulate(command) => return command.run(terminal),
            Self::Train(command) => command.run(terminal),
            Self::Example(command) => command.run(terminal),
            Self::Completions(command) => command.run(terminal, Cli::command()),
            Self::Bench(command) => command.run(terminal),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Runs the command line. Bad input exits with 2, a missed tolerance with 3, and any other failure with 1.
pub fn run() -> ExitCode {
    let Cli { command, terminal } = Cli::parse();
    command.run(&terminal).unwrap_or_else(|error| {
        terminal.note(&format!("error: {error}"));
        ExitCode::from(if matches!(error, Error::Input(_)) { 2 } else { 1 })
    })
}
