//! The solver on cases with known answers.

use super::{chart, example_3, example_4, flows, masks, race, waves};
use crate::bench::Report;
use crate::plot::{Panel, Series, Style};
use crate::{Gpu, Progress, Result};
use serde_json::json;

/// Runs every case, with this many random masks for each equation.
pub(super) fn known(
    gpu: &Gpu,
    masks: u64,
    progress: Progress,
) -> Result<(Vec<Report>, Vec<Panel>)> {
    let mut report = Report::new(
        "known",
        "Errors against known answers. They are relative, but for the order and the cavity.",
        &["case", "figure", "target"],
    );
    let mut push = |case: &str, figure: f64, target: &str| {
        let text =
            if figure.abs() < 1.0 { format!("{figure:.1e}") } else { format!("{figure:.2}") };
        report.push(&[case.into(), text, target.into()], json!({ "case": case, "figure": figure }));
    };
    let convergence = waves::convergence(gpu)?;
    push("order in space", waves::order(&convergence), "5.5 or more");
    push("standing wave in a box", waves::in_box(gpu, 16, 320)?, "2e-4");
    push("standing wave in a disc", waves::in_disc(gpu, 22, 320, None)?, "2e-3");
    for pixels in [128, 256, 512] {
        push(
            &format!("the disc as an image of {pixels} pixels"),
            waves::in_disc(gpu, 22, 320, Some(pixels))?,
            "3e-2",
        );
    }
    push("Example 3 at t = 1", example_3(gpu)?, "1e-4");
    push("Example 4 at t = 0.1", example_4(gpu)?, "1e-5");
    progress.report(0.05);
    let slow = flows::steady_cylinder(gpu)?;
    for ((name, target), error) in
        [("drag", "1e-3"), ("lift", "3e-2"), ("pressure drop", "1e-2")].into_iter().zip(slow)
    {
        push(&format!("DFG Re 20 on 86 x 16 cells: {name}"), error, target);
    }
    progress.report(0.1);

    for (cells, check) in [(Some([86, 16]), false), (None, true)] {
        let run = flows::shedding_cylinder(gpu, cells, check)?;
        let ([x, y], seconds) = (run.summary.cells, run.summary.seconds);
        let how = if check { "by default, which chose" } else { "once on" };
        for (name, error) in ["peak drag", "peak lift", "Strouhal number"]
            .into_iter()
            .zip(flows::shedding_errors(&run))
        {
            push(
                &format!("DFG Re 100 {how} {x} x {y} cells, in {seconds:.1} s: {name}"),
                error,
                "1.5e-2",
            );
        }
    }
    progress.report(0.5);
    push("cavity at Re 100, from Ghia et al.", flows::cavity(gpu)?, "1.5e-2");
    for (index, equation) in ["wave", "heat", "flow"].into_iter().enumerate().filter(|_| masks > 0)
    {
        let growth = |seed| {
            progress.between(0.5, 0.95).part(index, 3).report(seed as f64 / masks as f64);
            masks::growth(gpu, equation, seed)
        };
        let worst =
            (0..masks).map(growth).try_fold(0.0, |worst: f64, it| it.map(|it| worst.max(it)))?;
        push(
            &format!("{equation} in {masks} random masks: largest norm over its bound"),
            worst,
            "1",
        );
    }

    let (table, race) = race::race(gpu)?;

    let convergence = vec![Series {
        name: "standing wave in a box".into(),
        points: convergence,
        style: Style::Line,
    }];
    let panels = [
        chart("Convergence in space", ["cells a wavelength", "relative error"], convergence),
        chart("Ten periods in a disc", ["seconds", "relative error"], race),
    ];
    Ok((vec![report, table], panels.into()))
}
