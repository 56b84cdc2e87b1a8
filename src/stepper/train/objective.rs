//! The two losses, as slopes in a pass's change.

use super::options::Loss;
use crate::gpu::{Buffer, Gpu, Program, wgsl};
use crate::math::legendre::lagrange;
use crate::ops::Vector;
use crate::stepper::neural::layers::NODE;
use crate::stepper::neural::level::Remainder;
use crate::stepper::neural::march::March;
use crate::stepper::neural::spline::POINTS;
use rand::{Rng, RngExt};

/// What the residual counts for in a problem's size, beside the change's energy.
pub const RESIDUAL_SHARE: f32 = 0.01;
/// The random points in a cell: as many as Spline-PINN has.
const OFFSETS: usize = 10;

pub struct Objective {
    /// Each pass's tallies for each domain. See `shaders/neural/commit.wgsl`.
    pub totals: Vector,
    pub paper: Option<AtRandomPoints>,
}

/// See `shaders/neural/paper_loss.wgsl`.
pub struct AtRandomPoints {
    /// Each pass's squared residual for each domain.
    pub totals: Vector,
    offsets: Buffer<[f32; 20]>,
    moved: Vector,
    tallies: Vector,
    descent: Vector,
}

impl Objective {
    pub fn new(march: &March, loss: Loss, passes: usize) -> Self {
        let (gpu, nodes) = (march.gpu, march.unet.finest().nodes);
        let paper = (loss == Loss::Paper).then(|| AtRandomPoints {
            totals: gpu.zeros(passes * nodes.count),
            offsets: gpu.zeros(OFFSETS),
            moved: nodes.zeros(gpu, NODE),
            tallies: gpu.zeros(nodes.places()),
            descent: nodes.zeros(gpu, NODE),
        });
        Self { totals: gpu.zeros(passes * nodes.count), paper }
    }

    /// Draws the next stage's random points, if there are any.
    pub fn draw(&self, gpu: &Gpu, random: &mut impl Rng) {
        let Some(paper) = &self.paper else { return };
        let offset = |_| {
            let at: [f64; 2] = random.random();
            let numbers = at.into_iter().flat_map(lagrange::<POINTS>).chain(at);
            let mut offset = [0.0; 20];
            offset.iter_mut().zip(numbers).for_each(|(to, from)| *to = from as f32);
            offset
        };
        gpu.write(&paper.offsets, &Vec::from_iter((0..OFFSETS).map(offset)));
    }

    /// Records the slopes for the pass that was recorded last.
    pub fn record(&self, program: &mut Program, march: &March, pass: usize, slopes: &Vector) {
        let level = march.unet.finest();
        let record = |program: &mut Program, [tallies, descent, totals]: [&Vector; 3]| {
            let kernel = wgsl!("neural/loss")
                .with(level.part.clone())
                .constant("RESIDUAL_SHARE", RESIDUAL_SHARE)
                .bind("tallies", tallies)
                .bind("residual", descent)
                .bind("totals", totals)
                .bind("change_slopes", slopes)
                .set("first_total", pass * level.nodes.count);
            program.long_sums(kernel, level.nodes.count);
        };
        // The energy's totals tell how training goes, whichever loss has the last word.
        record(program, [&march.tallies, &level.residual, &self.totals]);
        let Some(paper) = &self.paper else { return };
        level.copy(program, &level.change, pass > 0, &paper.moved);
        let kernel = wgsl!("neural/paper_loss")
            .with(march.reading())
            .constant("OFFSETS", OFFSETS)
            .bind("offsets", &paper.offsets)
            .bind("moved", &paper.moved)
            .bind("local", &level.shares)
            .bind("tallies", &paper.tallies);
        program.teams(kernel, level.cell_count(), OFFSETS);
        level.remainder(program, Remainder::MinusShares, &paper.descent);
        record(program, [&paper.tallies, &paper.descent, &paper.totals]);
    }
}
