//! What `vekua fit` says about its result.

use serde_json::{Value, json};
use vekua::formats::{Loaded, rounded};
use vekua::{Adapter, ColumnReport, Fit, WaveReport};

/// The most waves, and the most outliers' lines, that the text names.
const NAMED_WAVES: usize = 5;
const NAMED_LINES: usize = 20;

pub struct Summary<'a> {
    pub fit: &'a Fit,
    pub loaded: &'a Loaded,
    pub seconds: f64,
}

impl Summary<'_> {
    pub fn text(&self) -> String {
        let (points, dropped) = (self.loaded.samples.rows(), self.loaded.dropped_rows);
        let dropped = if dropped > 0 {
            format!(" ({dropped} incomplete rows dropped)")
        } else {
            String::new()
        };
        let (parameters, seconds) = (self.fit.model.parameters(), rounded(self.seconds, 2));
        let mut text = format!("{points} points{dropped}, {parameters} parameters, {seconds} s\n");
        for column in &self.fit.columns {
            let error = column.validation_rmse().map_or("unknown".into(), |it| rounded(it, 3));
            let mut facts = vec![format!("validation RMSE {error}")];
            facts.extend(column.noise.map(|noise| format!("noise {}", rounded(noise, 3))));
            let local = if column.local_warps { "warped local" } else { "local" };
            for (count, kind) in [(column.global_blocks, "global"), (column.local_blocks, local)] {
                facts.extend(
                    (count > 0).then(|| {
                        format!("{count} {kind} block{}", if count > 1 { "s" } else { "" })
                    }),
                );
            }
            text += &format!("{}: {}\n", column.name, facts.join(", "));
            text.extend(column.waves.iter().take(NAMED_WAVES).map(wave_line));
        }
        text
    }

    pub fn outlier_warnings(&self) -> Vec<String> {
        let warning = |column: &ColumnReport| {
            let lines = self.lines(column);
            let mut named: Vec<String> =
                lines.iter().take(NAMED_LINES).map(u32::to_string).collect();
            named.extend((lines.len() > NAMED_LINES).then(|| "... (--json lists all)".into()));
            format!(
                "left out {} isolated gross errors of {}, on lines {}; --outliers keep fits them",
                lines.len(),
                column.name,
                named.join(", ")
            )
        };
        self.fit.columns.iter().filter(|column| !column.outliers.is_empty()).map(warning).collect()
    }

    /// The figures of the first column stand at the top, and those of each under `columns`.
    pub fn json(&self, adapter: &Adapter) -> Value {
        let column = |column: &ColumnReport| {
            json!({
                "name": column.name,
                "validation_rmse": column.validation_rmse(),
                "noise": column.noise,
                "waves": column.waves,
                "global_blocks": column.global_blocks,
                "local_blocks": column.local_blocks,
                "outlier_rows": column.outliers.len(),
                "outlier_lines": self.lines(column),
            })
        };
        let mut outliers: Vec<u32> =
            self.fit.columns.iter().flat_map(|it| self.lines(it)).collect();
        outliers.sort_unstable();
        outliers.dedup();
        let mut summary = column(&self.fit.columns[0]);
        for (key, value) in [
            ("method", json!(self.fit.model.method())),
            ("points", json!(self.loaded.samples.rows())),
            ("dropped_rows", json!(self.loaded.dropped_rows)),
            ("outlier_rows", json!(outliers.len())),
            ("outlier_lines", json!(outliers)),
            ("parameters", json!(self.fit.model.parameters())),
            ("seconds", json!(self.seconds)),
            ("adapter", json!(adapter.name)),
            ("columns", self.fit.columns.iter().map(column).collect()),
        ] {
            summary[key] = value;
        }
        summary
    }

    fn lines(&self, column: &ColumnReport) -> Vec<u32> {
        column.outliers.iter().map(|&row| self.loaded.lines[row]).collect()
    }
}

fn wave_line(wave: &WaveReport) -> String {
    let lengths = [
        ("amplitude", Some(wave.amplitude)),
        ("wavelength", wave.wavelength),
        ("period", wave.period),
    ];
    let facts = lengths
        .into_iter()
        .filter_map(|(name, size)| Some(format!("{name} {}", rounded(size?, 3))));
    format!("  {} wave: {}\n", wave.kind, facts.collect::<Vec<_>>().join(", "))
}
