//! What a caller may choose about a fit.

use crate::error::{Result, refuse};
use serde::{Deserialize, Serialize};
use std::fmt;

/// How to fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// The recipe of "The Adaptive Vekua Cascade"
    #[default]
    Paper,
    /// That paper's sine-network baseline
    Siren,
    /// That paper's feature-grid baseline
    Grid,
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The choices of a fit. Start from [`FitOptions::default`], which needs no tuning.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FitOptions {
    /// How to fit.
    pub method: Method,
    /// The same seed gives the same model on the same adapter.
    pub seed: u64,
    /// The ridge of the linear solves, for values scaled to unit variance.
    pub ridge: Option<f64>,
    /// The Adam steps: for each block of [`Method::Paper`], and in all for the baselines.
    pub steps: Option<usize>,
}

impl FitOptions {
    pub(super) fn check(&self) -> Result<()> {
        if let Some(ridge) = self.ridge {
            if !(0.0..=1e12).contains(&ridge) {
                refuse!("the ridge must be between 0 and 1e12, not {ridge}");
            }
            if matches!(self.method, Method::Siren | Method::Grid) {
                refuse!("the {} method has no ridge; leave --ridge out", self.method);
            }
        }
        if self.steps.is_some_and(|steps| steps > 10_000_000) {
            refuse!("a fit takes at most 10000000 steps; lower --steps");
        }
        Ok(())
    }
}
