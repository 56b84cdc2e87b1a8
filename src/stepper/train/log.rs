//! A training's losses, as a table and as a chart.

use super::trainer::Losses;
use crate::error::Result;
use crate::formats;
use crate::plot::{self, Chart, Label, Panel, Series, Style};
use std::path::Path;

/// The chart's points, each the logarithmic mean of as many visits as it takes.
const POINTS: usize = 300;

pub fn write(history: &[Losses], [table, chart]: [&Path; 2]) -> Result<()> {
    let row = |it: &Losses| {
        format!("{},{:.2},{:.4e},{:.4e}\n", it.step, it.seconds, it.per_pass, it.per_stage)
    };
    let rows: String = history.iter().map(row).collect();
    formats::write_text(table, &format!("step,seconds,per_pass,per_stage\n{rows}"))?;
    let line = |name: &str, loss: fn(&Losses) -> f64| {
        let point = |visits: &[Losses]| {
            let mean = visits.iter().map(|it| loss(it).ln()).sum::<f64>() / visits.len() as f64;
            [visits[visits.len() - 1].step as f64, mean.exp()]
        };
        let points = history.chunks(history.len().div_ceil(POINTS).max(1)).map(point).collect();
        Series { name: name.into(), points, style: Style::Line }
    };
    let panel = Panel::Chart(Chart {
        title: "The share of the squared residual that is left".into(),
        x: Label::named("step"),
        y: Label::named("share"),
        range: None,
        logarithmic: true,
        series: vec![line("by a pass", |it| it.per_pass), line("by a stage", |it| it.per_stage)],
    });
    formats::write_picture(chart, &plot::figure(&[panel], 1, [720, 480])?)
}
