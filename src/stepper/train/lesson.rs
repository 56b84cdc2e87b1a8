//! One stage of a batch of domains, and the slopes of its loss in the weights.

use super::adjoint::Adjoint;
use super::entry::{self, Entry};
use super::objective::Objective;
use super::options::{Loss, TrainOptions};
use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Program};
use crate::ops::{Gradient, Sheet};
use crate::stepper::neural::bodies::Bodies;
use crate::stepper::neural::level::{Batches, Network};
use crate::stepper::neural::march::March;
use crate::stepper::neural::spline::Spline;

/// The most positions in the sheets of all passes that are kept. The widest then fill half a buffer.
const MOST_STACKED: usize = 1 << 17;

/// The programs for batches of one shape.
pub struct Lesson<'a> {
    pub march: March<'a>,
    /// Takes a stage, and adds to the gradient.
    pub stage: Program<'a>,
    pub objective: Objective,
    surveying: Program<'a>,
    waves: Buffer<[f32; 8]>,
}

/// How a lesson is taken.
#[derive(Clone, Copy)]
pub struct Drill {
    pub batch: usize,
    pub passes: usize,
    pub loss: Loss,
    /// The passes that go backward together, a divisor of them all. No slope leads from one to another.
    pub kept: usize,
}

impl Drill {
    /// With as many passes together as fit, for domains of these cells.
    pub fn new(options: &TrainOptions, cells: [usize; 2]) -> Self {
        let TrainOptions { batch, passes, loss, .. } = *options;
        let positions = Sheet { size: cells.map(|it| it + 1), count: batch }.length();
        let fits = |kept: &usize| passes.is_multiple_of(*kept) && kept * positions <= MOST_STACKED;
        Self { batch, passes, loss, kept: (1..=passes).rfind(fits).unwrap_or(1) }
    }
}

impl<'a> Lesson<'a> {
    pub fn new(
        gpu: &'a Gpu,
        network: (&Network, &Spline),
        like: &Entry,
        Drill { batch, passes, loss, kept }: Drill,
        gradient: &Gradient,
    ) -> Result<Self> {
        let batches = Batches { domains: batch, kept };
        let march = March::new(gpu, network, &like.domain, batches, Bodies::default())?;
        let (waves, unet) = (gpu.zeros(batch * like.waves.len()), &march.unet);
        let (data, adjoint) = (entry::data(&waves), Adjoint::new(gpu, unet, gradient));
        let objective = Objective::new(&march, loss, passes, adjoint.change_slopes());
        let (mut surveying, mut stage) = (Program::new(gpu), Program::new(gpu));
        march.survey(&mut surveying, &data);

        march.renew(&mut stage, &data);
        unet.gate(&mut stage);
        march.guess(&mut stage);
        for first in (0..passes).step_by(kept) {
            (first..first + kept).for_each(|pass| objective.pass(&mut stage, &march, pass));
            objective.conclude(&mut stage, unet.finest(), first);
            adjoint.backward(&mut stage, unet);
        }
        Ok(Self { march, stage, objective, surveying, waves })
    }

    /// Puts a batch on the device.
    pub fn enter(&self, entries: &[&Entry]) -> Result<()> {
        let march = &self.march;
        march.enter(&Vec::from_iter(entries.iter().map(|it| (&it.domain, &it.fields[..]))));
        march.set_times(&Vec::from_iter(entries.iter().map(|it| (&it.domain, 0.0))), false);
        let waves = Vec::from_iter(entries.iter().flat_map(|it| it.waves.clone()));
        march.gpu.write(&self.waves, &waves);
        self.surveying.start()
    }
}
