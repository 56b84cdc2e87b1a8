//! What a caller may choose about a fit.

use crate::data::Samples;
use crate::error::{Result, refuse};
use crate::formats::Crs;
use serde::{Deserialize, Serialize};
use std::fmt;

/// How to fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// Warped waves and local patches, chosen from the data
    #[default]
    Auto,
    /// The recipe of "The Adaptive Vekua Cascade"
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

/// What [`Method::Auto`] does with isolated gross errors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Outliers {
    /// Leave them out, and list them
    #[default]
    Auto,
    /// Fit every sample
    Keep,
}

/// The choices of a fit. The defaults need no tuning; end a literal with `..Default::default()`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FitOptions {
    /// How to fit.
    pub method: Method,
    /// The same seed gives the same model on the same adapter.
    pub seed: u64,
    /// The most parameters of the model.
    pub max_parameters: Option<usize>,
    /// For [`Method::Auto`], the patches' noise as a multiple of the variogram at one sample
    /// spacing. For [`Method::Paper`], the ridge of its solves, on values of unit variance.
    pub ridge: Option<f64>,
    /// The Adam steps: for each block of [`Method::Paper`], and in all for the baselines.
    pub steps: Option<usize>,
    /// What to do with isolated gross errors.
    pub outliers: Outliers,
    /// Fit the logarithm, so that the field stays positive.
    pub log: bool,
    /// The coordinate that is not space, counted from 0. One that holds dates never is.
    pub time: Option<usize>,
    /// The reference system of the first two coordinates of space, for GeoTIFF output.
    pub crs: Option<Crs>,
}

impl FitOptions {
    pub(super) fn check(&self, samples: &Samples) -> Result<()> {
        let (method, auto) = (self.method, self.method == Method::Auto);
        let unused = [
            ("--ridge", self.ridge.is_some() && !auto && method != Method::Paper),
            ("--steps", self.steps.is_some() && auto),
            ("--sigma", samples.sigma().is_some() && !auto),
            ("--max-parameters", self.max_parameters.is_some() && !auto),
        ];
        if let Some((flag, _)) = unused.iter().find(|it| it.1) {
            refuse!("the {method} method has no use for {flag}; leave it out, or change --method");
        }
        if let Some(ridge) = self.ridge.filter(|ridge| !(0.0..=1e12).contains(ridge)) {
            refuse!("the ridge must be between 0 and 1e12, not {ridge}");
        }
        if self.steps.is_some_and(|steps| steps > 10_000_000) {
            refuse!("a fit takes at most 10000000 steps; lower --steps");
        }
        let columns = samples.value_names().len();
        if self.max_parameters.is_some_and(|most| most < columns) {
            refuse!(
                "each value column needs a parameter; raise --max-parameters to {columns} or more"
            );
        }
        if self.time.is_some_and(|time| time >= samples.dims()) {
            refuse!("time must be one of the {} coordinates, counted from 0", samples.dims());
        }
        Ok(())
    }
}
