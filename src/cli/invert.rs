//! `vekua invert`

use super::terminal::{Phase, Terminal, check_output};
use clap::{Args, ValueEnum};
use serde_json::json;
use std::path::PathBuf;
use vekua::formats::rounded;
use vekua::{Equation, Error, Model, Result};

/// Above this misfit the equation hardly describes the field.
const POOR: f64 = 0.3;

/// Recover the coefficient k of an equation that a fitted field satisfies
#[derive(Args)]
#[command(after_help = "Examples:
  vekua invert wave.model --equation helmholtz -o k.model
  vekua invert head.model --equation diffusion --source \"sin(pi*x)\" --edge-k 2.5 -o k.model")]
pub struct Invert {
    /// A model of u that `vekua fit` wrote
    model: PathBuf,
    /// The model of k to write, for `eval` and `render`
    #[arg(short, long, value_name = "K_MODEL")]
    output: PathBuf,
    /// The equation that u satisfies
    #[arg(long, value_enum)]
    equation: Kind,
    /// For diffusion: the right side [default: 0]
    #[arg(long, allow_hyphen_values = true, value_name = "EXPR")]
    source: Option<String>,
    /// For diffusion: k on the edges at which the gradient of u points inward
    #[arg(long, allow_hyphen_values = true, value_name = "EXPR")]
    edge_k: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// laplacian(u) + k^2 u = 0
    Helmholtz,
    /// -div(k grad u) = source
    Diffusion,
}

impl Invert {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        check_output(&self.output, &[&self.model])?;
        let equation = match (self.equation, self.source, self.edge_k) {
            (Kind::Diffusion, source, edge_k) => Equation::Diffusion { source, edge_k },
            (Kind::Helmholtz, None, None) => Equation::Helmholtz,
            _ => {
                return Err(Error::Input(
                    "helmholtz takes no --source or --edge-k; leave them out".into(),
                ));
            }
        };
        let model = terminal.timed(Phase::Reading, || Model::load(&self.model))?;
        let gpu = terminal.gpu()?;
        let found = terminal.timed(Phase::Computing, || vekua::invert(&gpu, &model, &equation))?;
        found.model.save(&self.output)?;
        let percent = rounded(100.0 * found.misfit, 2);
        if found.misfit > POOR {
            terminal.warn(&[format!("k leaves {percent}% of the equation unexplained; check the equation, or fit more samples")]);
        }
        let text = format!(
            "wrote {}: k of degree {}, uncertain by about {}%",
            self.output.display(),
            found.degree,
            rounded(100.0 * found.uncertainty, 2)
        );
        let summary = json!({
            "degree": found.degree,
            "misfit": found.misfit,
            "uncertainty": found.uncertainty,
            "adapter": gpu.adapter().name,
        });
        terminal.result(&text, &summary);
        Ok(())
    }
}
