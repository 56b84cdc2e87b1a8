//! The examples and tables of "Approximating Partial Differential Equations with Physics-Informed
//! Legendre Multiwavelets CNN", and cases with known answers.

mod examples;
pub mod flows;
mod known;
pub mod masks;
pub mod networks;
mod paper;
pub mod pinn;
mod race;
pub mod shifted;
pub mod waves;

pub use examples::{example_3, example_4};
pub use race::by_differences;

use super::Report;
use crate::error::refuse;
use crate::math::Expression;
use crate::plot::{self, Chart, Label, Panel, Series};
use crate::{Gpu, Pde, Progress, Result, Scene, SimulateOptions, Simulation, simulate_with};

/// Fields are compared at this many points.
const POINTS: usize = 20_000;

/// What can be measured alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    /// The solver, against known answers
    Solver,
    /// The paper's three tables
    Tables,
    /// The networks, against the solver on unseen scenes
    Unseen,
    /// The networks, for 5000 steps
    Long,
    /// The flow network, round a cylinder
    Cylinders,
}

/// How many random cases each equation is run in.
#[derive(Clone, Debug)]
pub struct Draws {
    /// Masks, for the solver.
    pub masks: u64,
    /// Unseen scenes, for the networks.
    pub scenes: u64,
    /// Those of them that also run for long.
    pub long: u64,
    /// Those whose networks run them.
    pub equations: Vec<Pde>,
}

/// Runs these parts.
pub fn multiwavelet(
    gpu: &Gpu,
    parts: &[Part],
    draws: &Draws,
    progress: Progress,
) -> Result<Report> {
    let (mut tables, mut panels) = (Vec::new(), Vec::new());
    for (index, part) in parts.iter().enumerate() {
        let progress = progress.part(index, parts.len());
        let (new_tables, new_panels) = match part {
            Part::Solver => known::known(gpu, draws.masks, progress)?,
            Part::Tables => {
                let ((first, wave), (second, flow)) = (paper::table_1(gpu)?, paper::table_2(gpu)?);
                (vec![first, second, paper::table_3(gpu)?], vec![wave, flow])
            }
            Part::Unseen => (vec![networks::unseen(gpu, draws, progress)?], Vec::new()),
            Part::Long => {
                let (table, curves) = networks::long_runs(gpu, draws, progress)?;
                (vec![table], vec![curves])
            }
            Part::Cylinders => (vec![networks::cylinders(gpu, progress)?], Vec::new()),
        };
        tables.extend(new_tables);
        panels.extend(new_panels);
    }
    let Some(mut report) = tables.into_iter().reduce(|mut first, next| {
        first.append(next);
        first
    }) else {
        refuse!("name a part to run");
    };
    report.name = "multiwavelet";
    report.figure =
        (!panels.is_empty()).then(|| plot::figure(&panels, 2, [560, 420])).transpose()?;
    Ok(report)
}

fn chart(title: &str, [x, y]: [&str; 2], series: Vec<Series>) -> Panel {
    let (x, y) = (Label::named(x), Label::named(y));
    Panel::Chart(Chart { title: title.into(), x, y, range: None, logarithmic: true, series })
}

/// Runs a scene once, as it is given.
pub fn run_once(gpu: &Gpu, scene: &Scene) -> Result<Simulation> {
    simulate_with(gpu, scene, &SimulateOptions { check: false, ..Default::default() }, &|_| ())
}

/// The relative L2 error over some frames, of quantities whose exact expressions are given.
///
/// Each quantity has a weight, which brings them to one unit.
pub fn true_error(
    gpu: &Gpu,
    simulation: &Simulation,
    frames: impl IntoIterator<Item = usize>,
    exact: &[(&str, &str, f64)],
) -> Result<f64> {
    let points: Vec<[f64; 2]> = simulation.scene().spread_points(POINTS).map(Into::into).collect();
    let (probe, times) = (simulation.frames().at(gpu, &points)?, simulation.frames().times());
    let (mut found, mut wanted) = (Vec::new(), Vec::new());
    for frame in frames {
        for &(quantity, formula, weight) in exact {
            let formula = Expression::parse(formula, &["x", "y", "t"])?;
            for (&[x, y], value) in
                points.iter().zip(probe.read(frame, quantity)?).filter(|it| !it.1.is_nan())
            {
                found.push(weight * f64::from(value));
                wanted.push(weight * formula.evaluate(&[x, y, times[frame]]));
            }
        }
    }
    Ok(super::relative_error(&found, &wanted))
}
