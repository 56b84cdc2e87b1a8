//! The networks' true errors, beside those of Spline-PINN's bases on the same code.

use super::{Draws, chart, flows};
use crate::bench::Report;
use crate::math::{median, span};
use crate::plot::{Panel, Series, Style};
use crate::stepper::train::trial::{self, Trial};
use crate::{Basis, Error, Gpu, Pde, Progress, Result, Scene, Simulation, Weights};
use serde_json::json;

const LONG_STEPS: f64 = 5000.0;

/// The weights that come with vekua, and their baselines, which took as many steps of training.
pub fn entrants(equation: Pde) -> Result<Vec<Weights>> {
    macro_rules! baselines {
        ($($name:literal),*) => {
            &[$(include_bytes!(concat!("../../../assets/networks/baselines/", $name, ".safetensors"))),*]
        };
    }
    let baselines: &[&[u8]] = match equation {
        Pde::Wave => baselines!("wave-hermite", "wave-hermite2"),
        Pde::Heat => baselines!("heat-hermite", "heat-hermite2"),
        _ => baselines!("flow-hermite", "flow-hermite2"),
    };
    [Weights::shipped(equation)]
        .into_iter()
        .chain(baselines.iter().map(|it| Weights::from_bytes(it)))
        .collect()
}

/// A network's name in a table.
pub fn name(weights: &Weights) -> &'static str {
    match weights.card().basis {
        Basis::Legendre => "multiwavelet network",
        Basis::Hermite => "Hermite network, order 1",
        Basis::Hermite2 => "Hermite network, order 2",
    }
}

fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

/// Each network on random scenes that training never saw.
pub(super) fn unseen(gpu: &Gpu, draws: &Draws, progress: Progress) -> Result<Report> {
    let scenes = draws.scenes;
    let caption = format!(
        "Relative L2 errors against the solver, over 120 steps or more of {scenes} unseen scenes. \
         The networks are of one size, and were trained for equally many steps."
    );
    let mut report = Report::new(
        "unseen",
        &caption,
        &["equation", "network", "median", "worst", "median on half the cells"],
    );
    for (index, &equation) in draws.equations.iter().enumerate() {
        let entrants = entrants(equation)?;
        let mut errors = vec![[Vec::new(), Vec::new()]; entrants.len()];
        for number in 0..scenes {
            let mut trial = Trial::drawn(gpu, equation, number)?;
            for halvings in 0..2 {
                for (weights, errors) in entrants.iter().zip(&mut errors) {
                    errors[halvings].push(trial.error(gpu, weights)?);
                }
                trial = trial.coarser();
            }
            progress.part(index, draws.equations.len()).report((number + 1) as f64 / scenes as f64);
        }
        for (weights, [errors, coarse]) in entrants.iter().zip(errors) {
            let all = || errors.iter().copied();
            let figures = [median(all()), span(all())[1], median(coarse.iter().copied())];
            let names = [equation.name(), name(weights)].map(String::from);
            report.push(
                &[&names[..], &figures.map(percent)].concat(),
                json!({ "equation": equation, "network": names[1], "errors": errors, "coarse": coarse }),
            );
        }
    }
    Ok(report)
}

/// The first few of those scenes, for 5000 steps. The solver follows the first.
pub(super) fn long_runs(gpu: &Gpu, draws: &Draws, progress: Progress) -> Result<(Report, Panel)> {
    let caption = "The same scenes for 5000 steps. Growth is the largest norm of the second half over that of \
                   the first, which is 2 for a resonance.";
    let mut report =
        Report::new("long", caption, &["equation", "scene", "steps", "growth", "error"]);
    let mut curves = Vec::new();
    for (index, &equation) in draws.equations.iter().enumerate() {
        let (weights, progress) =
            (Weights::shipped(equation)?, progress.part(index, draws.equations.len()));
        for number in 0..draws.long {
            let progress = progress.part(number as usize, draws.long as usize);
            let scene = trial::scene(equation, number, LONG_STEPS);
            let (steps, growth, error) = match trial::run(gpu, &scene, &weights, progress) {
                Ok(run) if number == 0 => {
                    let (error, curve) = against_solver(gpu, &run)?;
                    curves.push(curve);
                    (run.summary.steps, growth(gpu, &run)?, Some(error))
                }
                Ok(run) => (run.summary.steps, growth(gpu, &run)?, None),
                Err(Error::Input(_)) => (0, f64::INFINITY, None),
                Err(error) => return Err(error),
            };
            let cells = [(number + 1).to_string(), steps.to_string(), format!("{growth:.2}")];
            report.push(
                &[&[equation.name().into()], &cells[..], &[error.map_or("-".into(), percent)]]
                    .concat(),
                json!({ "equation": equation, "steps": steps, "growth": growth, "error": error }),
            );
        }
    }
    Ok((report, chart("The networks against the solver", ["step", "relative error"], curves)))
}

/// A run's whole error, and that of each frame by its step.
fn against_solver(gpu: &Gpu, run: &Simulation) -> Result<(f64, Series)> {
    let solver = Trial::new(gpu, run.scene(), run.scene())?.reference;
    let (error, frames) = trial::distance(gpu, run, &solver)?;
    let step = |frame: usize| (frame * run.summary.steps / frames.len()) as f64;
    let points = frames.iter().zip(1..).map(|(&error, frame)| [step(frame), error]).collect();
    Ok((error, Series { name: run.summary.equation.into(), points, style: Style::Line }))
}

fn growth(gpu: &Gpu, run: &Simulation) -> Result<f64> {
    let points: Vec<[f64; 2]> = run.scene().spread_points(4096).map(Into::into).collect();
    let quantity = if run.scene().physics().is_flow() { "speed" } else { "u" };
    let (probe, mut largest) = (run.frames().at(gpu, &points)?, [0.0_f64; 2]);
    for frame in 0..=run.summary.frames {
        let values = probe.read(frame, quantity)?.into_iter().filter(|it| !it.is_nan());
        let half = &mut largest[usize::from(2 * frame > run.summary.frames)];
        *half = half.max(values.map(|it| f64::from(it).powi(2)).sum::<f64>().sqrt());
    }
    Ok(largest[1] / largest[0])
}

/// The relative error of a cylinder that spins by its `angle`, from the solver's with that surface.
pub fn spinning_cylinder(gpu: &Gpu) -> Result<f64> {
    let scene = |motion: &str| {
        Scene::parse(&format!(
            "equation = 'flow'\nsize = [1, 0.5]\ncells = [40, 20]\nend_time = 1\noutput.frames = 10\n\
             material.viscosity = 0.002\nboundary = {{ left.velocity = [1, 0], right = 'open', top = 'slip', bottom = 'slip' }}\n\
             [[obstacle]]\ncircle = {{ center = [0.25, 0.25], radius = 0.06 }}\n{motion}"
        ))
    };
    let surface = scene("boundary.velocity = ['-25*(y-0.25)', '25*(x-0.25)']")?;
    Trial::new(gpu, &scene("angle = '25*t'")?, &surface)?.error(gpu, &Weights::shipped(Pde::Flow)?)
}

/// The DFG cylinder at Re 100 beside the solver, and the spinning one.
pub(super) fn cylinders(gpu: &Gpu, progress: Progress) -> Result<Report> {
    let header =
        ["case", "steps", "seconds", "peak drag", "peak lift", "Strouhal number", "velocity"];
    let mut report = Report::new("cylinders", "Relative errors of flow round a cylinder.", &header);
    let scene = flows::cylinder(1.0, "end_time = 8\ncells = [86, 16]")?;
    let by_network = trial::run(gpu, &scene, &Weights::shipped(Pde::Flow)?, progress)?;
    let runs = [super::run_once(gpu, &scene)?, by_network];
    for run in runs {
        let (summary, errors) = (&run.summary, flows::shedding_errors(&run));
        let case = format!("DFG Re 100 on 86 x 16 cells, {}", summary.solver);
        let cells = [case.clone(), summary.steps.to_string(), format!("{:.1}", summary.seconds)];
        report.push(
            &[&cells[..], &errors.map(percent), &["-".into()]].concat(),
            json!({ "case": case, "seconds": summary.seconds, "errors": errors }),
        );
    }
    let (case, error) = ("spinning, network", spinning_cylinder(gpu)?);
    let cells = [case, "-", "-", "-", "-", "-", &percent(error)].map(String::from);
    report.push(&cells, json!({ "case": case, "errors": [error] }));
    Ok(report)
}
