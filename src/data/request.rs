//! What is asked of a field on the unit box, and what it answers.

use super::Jet;

/// The quantities wanted at some points, beside the values.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Pairs of axes to differentiate along.
    pub axes: Vec<[usize; 2]>,
    /// Whether the variance is wanted.
    pub variance: bool,
}

/// The answer to a [`Request`], a number for each point.
#[derive(Clone, Debug, Default)]
pub struct Response {
    /// The field with its derivatives, for each pair of axes; or once, without, if there is none.
    pub jets: Vec<Vec<Jet>>,
    /// The field's variance, or nothing if it was not wanted.
    pub variances: Vec<f64>,
}

impl Request {
    /// The pairs of axes, or one `None` if only values are wanted.
    pub fn passes(&self) -> Vec<Option<[usize; 2]>> {
        if self.axes.is_empty() {
            vec![None]
        } else {
            self.axes.iter().copied().map(Some).collect()
        }
    }

    /// The response of a field that is zero for certain.
    pub fn zero(&self, points: usize) -> Response {
        let variances = vec![0.0; if self.variance { points } else { 0 }];
        Response { jets: vec![vec![Jet::default(); points]; self.passes().len()], variances }
    }
}

impl Response {
    /// The field's values.
    pub fn values(&self) -> Vec<f32> {
        self.jets[0].iter().map(|jet| jet.0[0] as f32).collect()
    }

    /// Adds an independent field.
    pub fn add(&mut self, other: &Self) {
        let jets = self.jets.iter_mut().flatten().zip(other.jets.iter().flatten());
        jets.for_each(|(sum, jet)| *sum = *sum + *jet);
        self.variances.iter_mut().zip(&other.variances).for_each(|(sum, part)| *sum += part);
    }
}
