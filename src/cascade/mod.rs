//! The adaptive cascade: global blocks for what is wave-like, and local blocks for what remains.
//! It works on the unit box, with values of unit variance.

mod choice;
mod fit;
pub mod global;
pub mod local;
mod outliers;
pub(crate) mod pieces;
pub mod site;
pub mod tree;
mod validation;

pub use fit::{Fitted, Options};

use crate::Result;
use crate::data::{Archive, Jet, Request, Response};
use crate::gpu::Gpu;
use global::Waves;
use local::Patches;
use site::Point;

/// Between these distances from the box's centre along an axis, the field settles to its mean.
const FADE: [f64; 2] = [1.5, 4.0];

/// A fitted field.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cascade {
    /// The global blocks.
    pub waves: Option<Waves>,
    /// The local blocks, in levels.
    pub patches: Vec<Patches>,
}

impl Cascade {
    /// The field at points, with the derivatives and the variance asked for.
    pub fn respond(&self, gpu: &Gpu, points: &[Point], request: &Request) -> Result<Response> {
        let near: Vec<Point> =
            points.iter().map(|it| it.map(|x| x.clamp(-FADE[1], FADE[1]))).collect();
        let mut response = local::respond(gpu, &self.patches, &near, request)?;
        if let Some(waves) = &self.waves {
            response.add(&waves.respond(gpu, &near, request)?);
        }
        for (index, point) in
            near.iter().enumerate().filter(|(_, it)| it.iter().any(|x| x.abs() > FADE[0]))
        {
            for (axes, jets) in request.passes().into_iter().zip(&mut response.jets) {
                jets[index] = jets[index] * presence(point, axes);
            }
            // Where the field has settled, it is as uncertain as the samples are varied.
            if let Some(variance) = response.variances.get_mut(index) {
                *variance += 1.0 - presence(point, None).0[0];
            }
        }
        Ok(response)
    }

    /// The real numbers that define the field.
    pub fn parameters(&self) -> usize {
        self.waves.as_ref().map_or(0, Waves::parameters)
            + self.patches.iter().map(Patches::parameters).sum::<usize>()
    }

    pub(crate) fn store(&self, archive: &mut Archive, prefix: &str) {
        self.waves.iter().for_each(|it| it.store(archive, &format!("{prefix}.waves")));
        for (level, patches) in self.patches.iter().enumerate() {
            patches.store(archive, &format!("{prefix}.patches{level}"));
        }
    }

    pub(crate) fn restore(archive: &mut Archive, prefix: &str, dims: usize) -> Result<Self> {
        let waves = Waves::restore(archive, &format!("{prefix}.waves"), dims)?;
        let mut patches = Vec::new();
        while let Some(level) =
            Patches::restore(archive, &format!("{prefix}.patches{}", patches.len()), dims)?
        {
            patches.push(level);
        }
        Ok(Self { waves, patches })
    }
}

/// 1 in and around the box, and 0 far from it.
fn presence(point: &Point, axes: Option<[usize; 2]>) -> Jet {
    let along = |axis: usize| {
        let beyond = Jet::coordinate(point, axis, axes).abs() + Jet::constant(-FADE[0]);
        (beyond * (FADE[1] - FADE[0]).recip()).fall()
    };
    (0..4).map(along).fold(Jet::constant(1.0), |product, factor| product * factor)
}
