//! `vekua simulate`

use super::terminal::{Bar, Phase, Terminal, check_output};
use super::train::typical;
use clap::{Args, ValueEnum};
use std::cell::Cell;
use std::path::PathBuf;
use std::process::ExitCode;
use vekua::formats::{self, rounded};
use vekua::{Error, Recorder, Result, Scene, SimulateOptions, Simulation, Stage, Summary, Weights};

/// The exit status of a run whose error is above its tolerance.
const INACCURATE: u8 = 3;

/// Simulate waves, heat or flow in a scene
#[derive(Args)]
#[command(
    after_help = "Example:\n  vekua example double-slit\n  vekua simulate double-slit.toml -o slits"
)]
pub struct Simulate {
    /// A scene file
    scene: PathBuf,
    /// The folder for the summary, the pictures, the fields, the probes and the forces
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// What steps the fields [default: galerkin, or network with --weights]
    #[arg(long, value_enum, ignore_case = true)]
    solver: Option<Solver>,
    /// A network from `vekua train`, in place of the one that comes with vekua
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Also write each frame as VTK image data
    #[arg(long)]
    vti: bool,
    /// Run once, without the other runs that estimate the error and refine the cells
    #[arg(long)]
    no_check: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Solver {
    /// Implicit steps, to the scene's tolerance
    Galerkin,
    /// A trained network, which also takes obstacles that move
    Network,
}

impl Simulate {
    pub fn run(self, terminal: &Terminal) -> Result<ExitCode> {
        let mut scene = terminal.timed(Phase::Reading, || Scene::load(&self.scene))?;
        if self.vti {
            scene = scene.with_vti();
        }
        let mut options = SimulateOptions::default();
        options.check = !self.no_check;
        options.solver = match (self.solver, self.weights.as_ref().map(Weights::load).transpose()?)
        {
            (None | Some(Solver::Galerkin), None) => vekua::Solver::Galerkin,
            (None | Some(Solver::Network), weights) => vekua::Solver::Network(weights),
            (Some(Solver::Galerkin), Some(_)) => {
                return Err(Error::Input("--weights are a network's; use --solver network".into()));
            }
        };
        formats::create_folder(&self.output)?;
        for name in ["summary.json", "final.png", "animation.gif", "probes.csv"] {
            check_output(&self.output.join(name), &[&self.scene])?;
        }
        let gpu = terminal.gpu()?;
        let (bar, recorder, warned) =
            (Bar::new(), Recorder::new(&gpu, &self.output), Cell::new(false));
        let watcher = |stage: &Stage| {
            let [x, y] = stage.cells;
            bar.show(&format!("{x} x {y} cells, {} steps", stage.steps), stage.done);
            if let Some(error) = recorder.record(stage).err().filter(|_| !warned.replace(true)) {
                terminal.warn(&[format!("finished frames are not being kept: {error}")]);
            }
        };
        let simulation = terminal
            .timed(Phase::Computing, || vekua::simulate_with(&gpu, &scene, &options, &watcher));
        drop(bar);
        let simulation = simulation.map_err(|error| formats::blame(&self.scene, error))?;
        terminal.warn(&simulation.summary.warnings);
        simulation.save(&gpu, &self.output)?;
        terminal.result(&self.report(&simulation), &serde_json::json!(simulation.summary));
        Ok(ExitCode::from(if simulation.summary.missed_tolerance { INACCURATE } else { 0 }))
    }

    fn report(&self, simulation: &Simulation) -> String {
        let Summary { equation, cells: [x, y], steps, time_step, tolerance, seconds, .. } =
            simulation.summary;
        let mut text = String::new();
        if simulation.summary.missed_tolerance {
            text += &format!("the tolerance of {tolerance} is not met\n");
        }
        let (time_step, seconds) = (rounded(time_step, 3), rounded(seconds, 2));
        text += &format!(
            "{equation} on {x} x {y} cells, {steps} steps of {time_step}, in {seconds} s\n"
        );
        text += &match simulation.summary.error_estimate {
            Some(error) => {
                format!("estimated error {}, tolerance {tolerance}\n", rounded(error, 2))
            }
            None if simulation.summary.solver == "galerkin" => {
                "the error is not estimated\n".into()
            }
            None => format!("made by a network, {}\n", typical(simulation.summary.typical_error)),
        };
        for (forces, number) in
            simulation.forces.iter().zip(1..=10).filter(|it| !it.0[0][0].is_nan())
        {
            let [x, y] = forces[forces.len() - 1].map(|part| rounded(part, 5));
            text += &format!("last force on obstacle {number}: {x}, {y}\n");
        }
        text + &format!("wrote {}", self.output.display())
    }
}
