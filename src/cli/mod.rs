//! The commands, a file each. Only this module prints.

mod bench;
mod completions;
mod devices;
mod eval;
mod example;
mod figure;
mod fit;
mod invert;
mod region;
mod render;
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

/// Runs the command line. Bad input exits with 2, a missed tolerance with 3, and any other failure with 1.
pub fn run() -> ExitCode {
    let Cli { command, terminal } = Cli::parse();
    let outcome = match command {
        Command::Devices(command) => command.run(&terminal),
        Command::Fit(command) => command.run(&terminal),
        Command::Eval(command) => command.run(&terminal),
        Command::Render(command) => command.run(&terminal),
        Command::Invert(command) => command.run(&terminal),
        Command::Simulate(command) => match command.run(&terminal) {
            Ok(status) => return status,
            Err(error) => Err(error),
        },
        Command::Train(command) => command.run(&terminal),
        Command::Example(command) => command.run(&terminal),
        Command::Completions(command) => command.run(&terminal, Cli::command()),
        Command::Bench(command) => command.run(&terminal),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    terminal.note(&format!("error: {error}"));
    ExitCode::from(if matches!(error, Error::Input(_)) { 2 } else { 1 })
}
