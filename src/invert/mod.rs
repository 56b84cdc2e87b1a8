//! Recovering an equation's coefficient from a fitted field.
//!
//! Dividing by `u` or by its gradient fails where they vanish. So the coefficient is a polynomial,
//! fitted by least squares to the equation averaged under many smooth test functions. The averages
//! are weighed by the covariance that the samples' noise gives them, so derivatives add no noise.

mod basis;
mod diffusion;
mod helmholtz;
mod survey;
mod system;

use crate::data::Samples;
use crate::error::{Result, refuse};
use crate::math::Expression;
use crate::{FitOptions, Gpu, Model, Outliers};
use survey::Survey;

/// A relative uncertainty at which no answer is given.
const UNDETERMINED: f64 = 0.5;

/// An equation whose coefficient `k` varies in space.
///
/// Expressions may use the model's coordinates by name, those of space as `x`, `y` and `z`, and
/// time as `t`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Equation {
    /// `laplacian(u) + k^2 u = 0`
    Helmholtz,
    /// `-div(k grad u) = source`
    Diffusion {
        /// The right side. Zero if absent.
        source: Option<String>,
        /// `k` on the edges at which the gradient of `u` points inward.
        edge_k: Option<String>,
    },
}

/// A recovered coefficient.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inversion {
    /// A model of `k`, over the coordinates of space.
    pub model: Model,
    /// The degree of the polynomial that was fitted.
    pub degree: usize,
    /// The share of the averaged equation that `k` leaves unexplained.
    pub misfit: f64,
    /// About the relative L2 error that the samples' noise gives `k`.
    pub uncertainty: f64,
}

/// Finds the `k` under which the model's field satisfies the equation, at every time if it has any.
pub fn invert(gpu: &Gpu, model: &Model, equation: &Equation) -> Result<Inversion> {
    let survey = Survey::of(model)?;
    let solution = match equation {
        Equation::Helmholtz => helmholtz::solve(gpu, &survey)?,
        Equation::Diffusion { source, edge_k } => {
            let parse = |text: &Option<String>| {
                text.as_deref().map(|it| Expression::parse(it, &survey.variables())).transpose()
            };
            diffusion::solve(gpu, &survey, parse(source)?, parse(edge_k)?)?
        }
    };

    let (points, mut values) = survey.tabulate(&solution.coefficients)?;
    if 10 * values.iter().filter(|&&value| value <= 0.0).count() > values.len() {
        refuse!(
            "no positive k explains this field; check the equation and the sign of any source, \
             or fit more samples"
        );
    }
    // The few values that are not positive lie where the field says least.
    let least = 0.01 * values.iter().sum::<f64>() / values.len() as f64;
    let power = if *equation == Equation::Helmholtz { 0.5 } else { 1.0 };
    values.iter_mut().for_each(|value| *value = value.max(least).powf(power));

    let uncertainty = power * solution.uncertainty;
    if uncertainty > UNDETERMINED {
        refuse!(
            "the noise leaves k undetermined, to {:.0}%; fit more or cleaner samples",
            100.0 * uncertainty
        );
    }
    let coordinates = model.space().into_iter().map(|it| model.coordinates()[it].clone()).collect();
    let samples = Samples::named(coordinates, points, vec!["k".into()], values)?;
    let options = FitOptions {
        outliers: Outliers::Keep,
        log: true,
        crs: model.crs(),
        ..FitOptions::default()
    };
    let model = crate::fit(gpu, &samples, &options)?.model.into_inverted();
    Ok(Inversion { model, degree: solution.degree, misfit: solution.misfit, uncertainty })
}
