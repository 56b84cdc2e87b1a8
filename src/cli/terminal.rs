//! What all commands share: the adapter, results on standard output, and the rest on standard error.

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;
use std::cell::{Cell, OnceCell};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};
use vekua::{AdapterKind, Error, Gpu, Progress, Result, formats};

/// Work shorter than this shows no bar.
const QUICK: Duration = Duration::from_millis(400);
const BAR_STEPS: u64 = 1000;

/// What a command spends time on, besides writing.
#[derive(Clone, Copy)]
pub enum Phase {
    Opening,
    Reading,
    Computing,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Common options")]
pub struct Terminal {
    /// Use the adapter whose name contains this; see `vekua devices`
    #[arg(long, global = true, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
    #[arg(skip)]
    gpu: OnceCell<Gpu>,
    /// The seconds of each [`Phase`].
    #[arg(skip)]
    spent: [Cell<f64>; 3],
    /// Takes the result in place of standard output.
    #[arg(skip)]
    kept: Option<Cell<Value>>,
}

impl Terminal {
    /// The chosen adapter. Opening a software one says so.
    pub fn gpu(&self) -> Result<Gpu> {
        if let Some(gpu) = self.gpu.get() {
            return Ok(gpu.clone());
        }
        let gpu = self.timed(Phase::Opening, || Gpu::open(self.adapter.as_deref()))?;
        if gpu.adapter().kind == AdapterKind::Software {
            self.note(&format!("note: running on the software adapter {}", gpu.adapter().name));
        }
        Ok(self.gpu.get_or_init(|| gpu).clone())
    }

    /// One on the same open device, which keeps a command's result for [`Self::into_result`].
    pub fn silent(&self) -> Result<Self> {
        Ok(Self { gpu: self.gpu()?.into(), kept: Some(Cell::default()), ..Self::default() })
    }

    pub fn into_result(self) -> Value {
        self.kept.unwrap_or_default().into_inner()
    }

    pub fn timed<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let (start, result) = (Instant::now(), work());
        self.spent[phase as usize].update(|seconds| seconds + start.elapsed().as_secs_f64());
        result
    }

    pub fn spent(&self, phase: Phase) -> f64 {
        self.spent[phase as usize].get()
    }

    /// Prints a command's result in the form asked for.
    pub fn result(&self, text: &str, json: &Value) {
        if let Some(kept) = &self.kept {
            return kept.set(json.clone());
        }
        let text = if self.json { &json.to_string() } else { text.trim_end() };
        // A closed pipe, as after `| head`, is no failure of the command.
        let _ = writeln!(std::io::stdout(), "{text}");
    }

    pub fn note(&self, text: &str) {
        let _ = writeln!(std::io::stderr(), "{text}");
    }

    pub fn warn(&self, warnings: &[String]) {
        warnings.iter().for_each(|warning| self.note(&format!("warning: {warning}")));
    }

    /// Runs `work` under a progress bar, which shows on terminals only.
    pub fn with_bar<T>(&self, label: &str, work: impl FnOnce(Progress) -> T) -> T {
        let bar = Bar::new();
        work(Progress::new(&|fraction| bar.show(label, fraction)))
    }
}

/// A progress bar, which shows on terminals only and vanishes when it is dropped.
pub struct Bar {
    bar: ProgressBar,
    start: Instant,
}

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%  {eta} left")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar =
            ProgressBar::new(BAR_STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, start: Instant::now() }
    }

    /// Prints a line above the bar, or where there is none.
    pub fn note(&self, text: &str) {
        let _ = self.bar.suspend(|| writeln!(std::io::stderr(), "{text}"));
    }

    /// A new label starts new work.
    pub fn show(&self, label: &str, fraction: f64) {
        if self.start.elapsed() > QUICK {
            if self.bar.message() != label {
                self.bar.reset();
                self.bar.set_message(label.to_owned());
            }
            self.bar.set_position((fraction * BAR_STEPS as f64) as u64);
        }
    }
}

/// Refuses an output that cannot be written, or that would replace one of the inputs.
pub fn check_output(output: &Path, inputs: &[&Path]) -> Result<()> {
    formats::check_writable(output)?;
    let place = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    if inputs.iter().any(|input| place(input) == place(output)) {
        let name = output.display();
        return Err(Error::Input(format!(
            "{name} is given twice; choose another name to write to"
        )));
    }
    Ok(())
}
