//! One stage of a batch of domains, and the slopes of its loss in the weights.

use super::adjoint::Adjoint;
use super::objective::Objective;
use super::options::Loss;
use super::pool::{self, Entry};
use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Program};
use crate::ops::{Gradient, Sheet};
use crate::stepper::neural::bodies::Bodies;
use crate::stepper::neural::level::{Batches, Network};
use crate::stepper::neural::march::March;
use crate::stepper::neural::scheme::LASTING;
use crate::stepper::neural::spline::Spline;
use crate::stepper::neural::unet;

/// With more numbers than this in the gates of all its passes, a stage's dispatches are long anyway.
const MOST_STACKED: usize = 1 << 21;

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
}

impl<'a> Lesson<'a> {
    pub fn new(
        gpu: &'a Gpu,
        network: (&Network, &Spline),
        like: &Entry,
        Drill { batch, passes, loss }: Drill,
        gradient: &Gradient,
    ) -> Result<Self> {
        let kept = if stacks(network, like.domain.cells, batch, passes) { passes } else { 1 };
        let batches = Batches { domains: batch, kept };
        let march = March::new(gpu, network, &like.domain, batches, Bodies::default())?;
        let (waves, objective) =
            (gpu.zeros(batch * like.waves.len()), Objective::new(&march, loss, passes));
        let (unet, data) = (&march.unet, pool::data(&waves));
        let adjoint = Adjoint::new(gpu, unet, gradient);
        let (mut surveying, mut stage) = (Program::new(gpu), Program::new(gpu));
        march.survey(&mut surveying, &data);

        march.renew(&mut stage, &data);
        unet.gate(&mut stage);
        march.guess(&mut stage);
        for pass in 0..passes {
            march.pass(&mut stage, pass);
            objective.record(&mut stage, &march, pass, &adjoint.change_slopes(unet, pass));
            if (pass + 1) % kept == 0 {
                adjoint.backward(&mut stage, unet, pass / kept);
            }
        }
        adjoint.through_gates(&mut stage, unet);
        Ok(Self { march, stage, objective, surveying, waves })
    }

    /// Puts a batch on the device.
    pub fn enter(&self, entries: &[&Entry]) -> Result<()> {
        let (march, length) = (&self.march, self.march.unet.finest().nodes.positions());
        march.enter(&Vec::from_iter(entries.iter().map(|it| &it.domain)));
        march.set_times(&Vec::from_iter(entries.iter().map(|it| (&it.domain, 0.0))), false);
        march
            .gpu
            .write(&self.waves, &Vec::from_iter(entries.iter().flat_map(|it| it.waves.clone())));
        let field = |slot: usize| {
            let mut blocks = Vec::from_iter(entries.iter().map(|it| &it.fields[slot][..])).concat();
            blocks.resize(length, [0.0; 16]);
            blocks
        };
        march.set_fields(&Vec::from_iter((0..LASTING).map(field)));
        self.surveying.start()
    }

    /// Each domain's fields.
    pub fn leave(&self) -> Result<Vec<Vec<Vec<[f32; 16]>>>> {
        let (fields, nodes) = (self.march.fields(LASTING)?, self.march.unet.finest().nodes);
        let own = |domain: usize| {
            let grid = domain * nodes.grid_length()..(domain + 1) * nodes.grid_length();
            fields.iter().map(|field| field[grid.clone()].to_vec()).collect()
        };
        Ok((0..nodes.count).map(own).collect())
    }
}

/// Whether a stage's passes go backward together. No slope leads from one to another, so they can if
/// their sheets follow on without padding.
fn stacks(
    (network, spline): (&Network, &Spline),
    cells: [usize; 2],
    count: usize,
    passes: usize,
) -> bool {
    unet::sizes(spline, cells).iter().all(|cells| {
        let nodes = Sheet { size: cells.map(|it| it + 1), count };
        nodes.positions() == count * nodes.grid_length()
            && passes * nodes.positions() * network.layers.gates[1].outputs <= MOST_STACKED
    })
}
