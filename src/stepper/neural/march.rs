//! A batch of domains on the device, and the pieces that their steps are recorded from.
//!
//! A stage mixes the fields into a guess, takes the guess's residual, and then lets the network
//! lower it in a few passes.

use super::bodies::{Bodies, Body};
use super::domain::{Domain, Moment};
use super::layers::NODE;
use super::level::{Batches, Level, Network, Remainder};
use super::scheme::{Mixing, PULL};
use super::spline::{RAMP, Spline};
use super::unet::UNet;
use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Kernel, Program, Readback, wgsl};
use crate::ops::{Sheet, Vector};
use rayon::prelude::*;
use std::ops::Range;

/// Fewer domains are not worth a thread.
const FEWEST_DOMAINS: usize = 3;

/// A field of one domain: a grid of a sheet, with a block for each node.
pub type Blocks = Vec<[f32; 16]>;

pub struct March<'a> {
    pub gpu: &'a Gpu,
    pub spline: Spline,
    pub unet: UNet,
    /// The fields, one after another.
    pub state: Vector,
    /// At the points. See `shaders/neural/surroundings.wgsl` and `loads.wgsl`.
    pub given: Vector,
    pub source: Vector,
    pub loads: Vector,
    /// The share of each change that is taken.
    pub gain: Buffer,
    survey: Vector,
    moments: Buffer<Moment>,
    sides: Buffer<[f32; 16]>,
    mixings: Buffer,
    bodies: Bodies,
    poses: Buffer<Body>,
    /// Ends a step.
    closing: Program<'a>,
    slots: usize,
}

impl<'a> March<'a> {
    /// For domains with the cells and the equation of this one, and its moving `bodies`.
    pub fn new(
        gpu: &'a Gpu,
        (network, spline): (&Network, &Spline),
        like: &Domain,
        batches: Batches,
        bodies: Bodies,
    ) -> Result<Self> {
        let (order, slots, count) = (spline.order, like.scheme.slots(), batches.domains);
        let unet = UNet::new(gpu, network, spline, like.cells, batches)?;
        let Level { nodes, points, .. } = *unet.finest();
        let at_points = |parts: usize| points.zeros(gpu, 16 * parts);
        let mut march = Self {
            gpu,
            spline: spline.clone(),
            unet,
            state: nodes.zeros(gpu, slots * NODE),
            given: at_points(order + 2),
            source: at_points(order + 1),
            loads: at_points(order + 1),
            gain: gpu.upload(&[1.0]),
            survey: at_points(4),
            moments: gpu.zeros(count),
            sides: gpu.zeros(count * 2 * (nodes.size[0] + nodes.size[1])),
            mixings: gpu.zeros(count * (1 + 3 * (1 + slots))),
            bodies,
            poses: gpu.zeros(like.scene.movers.len()),
            closing: Program::new(gpu),
            slots,
        };
        let mix = march.mixer();
        march.closing.list(mix, nodes.places());
        Ok(march)
    }

    /// Makes these the domains. Each may bring its first few fields.
    pub fn enter(&self, domains: &[(&Domain, &[Blocks])]) {
        self.unet.pose(self.gpu, &Vec::from_iter(domains.iter().map(|it| it.0.problem())));
        let (gpu, survey, state) = (self.gpu, &self.survey, self.state.cast());
        let nodes = self.unet.finest().nodes;
        let domains = domains.par_iter().enumerate().with_min_len(FEWEST_DOMAINS);
        domains.for_each(|(index, (domain, fields))| {
            let length = domain.survey.len();
            gpu.write(&survey.part(index * length..(index + 1) * length), &domain.survey);
            for (slot, blocks) in fields.iter().enumerate() {
                gpu.write(&state.part(grid_of(nodes, slot, index)), blocks);
            }
        });
    }

    /// Sets each domain's time, and if asked what its sides hold then.
    pub fn set_times(&self, domains: &[(&Domain, f64)], with_sides: bool) {
        self.set_moment(domains, with_sides.then(|| side_blocks(&self.spline, domains)));
    }

    fn set_moment(&self, domains: &[(&Domain, f64)], sides: Option<Blocks>) {
        let moments: Vec<_> = domains.iter().map(|(domain, time)| domain.moment(*time)).collect();
        self.gpu.write(&self.moments, &moments);
        if let Some(blocks) = sides {
            self.gpu.write(&self.sides, &blocks);
        }
        self.gpu.write(&self.poses, &self.bodies.at(&domains[0].0.scene, domains[0].1));
    }

    /// Sets how each domain's fields are mixed next.
    pub fn set_mixings(&self, mixings: impl IntoIterator<Item = Mixing>) {
        let mut numbers = Vec::new();
        for Mixing { lowering, sums } in mixings {
            numbers.push(lowering as f32);
            for (slot, weights) in sums {
                numbers.extend([slot as f64].iter().chain(&weights).map(|&it| it as f32));
            }
        }
        self.gpu.write(&self.mixings, &numbers);
    }

    /// Takes `count` steps of each domain, from that of its number on. `stage` runs what was recorded
    /// for one.
    pub fn step(
        &self,
        domains: &[(&Domain, usize)],
        count: usize,
        sides_vary: bool,
        stage: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()> {
        let (fractions, spline) = (domains[0].0.scheme.fractions(), &self.spline);
        let stages = fractions.len();
        let moment = |number: usize| {
            let ahead = (number / stages) as f64 + fractions[number % stages];
            let time = |it: &Domain, step: usize| (step as f64 + ahead) * it.scheme.time_step;
            let times = Vec::from_iter(domains.iter().map(|&(it, step)| (it, time(it, step))));
            (sides_vary.then(|| side_blocks(spline, &times)), times)
        };
        // All at once, since a GPU is through a stage sooner than one thread is with its sides.
        let moments: Vec<_> = (0..count * stages).into_par_iter().map(moment).collect();
        let mixings = |index| domains.iter().map(move |(domain, _)| domain.scheme.mixing(index));
        for ((sides, times), index) in moments.into_iter().zip((0..stages).cycle()) {
            self.set_moment(&times, sides);
            self.set_mixings(mixings(index).flatten());
            stage()?;
            if index + 1 == stages
                && let Some(closings) = mixings(stages).collect::<Option<Vec<_>>>()
            {
                self.set_mixings(closings);
                self.closing.start()?;
            }
        }
        Ok(())
    }

    /// Records where the solids are, their data and the source, and what the gates see. `data` defines
    /// `datum`.
    pub fn survey(&self, program: &mut Program, data: &Kernel) {
        self.surround(program, &data.clone().constant("SURVEYS", true));
        self.unet.survey(program);
    }

    /// Records only the data, for solids that have not moved since then.
    pub fn renew(&self, program: &mut Program, data: &Kernel) {
        self.surround(program, &data.clone().constant("SURVEYS", false));
    }

    fn surround(&self, program: &mut Program, data: &Kernel) {
        let level = self.unet.finest();
        let kernel = wgsl!("neural/surroundings")
            .with(level.part.clone())
            .with(data.clone())
            .constant("RAMP", RAMP as f32)
            .constant("HAS_BODIES", self.poses.length() > 0)
            .bind("moments", &self.moments)
            .bind("survey", &self.survey)
            .bind("bodies", &self.poses)
            .bind("rasters", &self.gpu.upload(&self.bodies.rasters))
            .bind("occupancy", &level.occupancy)
            .bind("given", &self.given)
            .bind("source", &self.source);
        program.teams(kernel, level.cell_count(), 16);
    }

    /// The part that reads the fields, and the solids at the points.
    pub fn reading(&self) -> Kernel {
        let level = self.unet.finest();
        let kernel = level.gathering(&self.state).bind("occupancy", &level.occupancy);
        kernel.bind("given", &self.given).bind("loads", &self.loads)
    }

    /// Records a stage's guess, and its residual.
    pub fn guess(&self, program: &mut Program) {
        let level = self.unet.finest();
        program.list(self.mixer(), level.nodes.places());
        let loads = wgsl!("neural/loads")
            .with(wgsl!("neural/upstream"))
            .with(self.reading())
            .constant("PULL", PULL)
            .constant("LOADS_ARE_SLOW", self.gpu.tuning().loads_are_slow);
        program.teams(loads.bind("source", &self.source), level.cell_count(), 16);
        level.share(program, &self.state, Some(&self.loads));
        level.remainder(program, Remainder::MinusShares, &level.residual);
    }

    /// Records a stage's pass of this number. `notes` defines `note`; see `shaders/neural/commit.wgsl`.
    pub fn pass(&self, program: &mut Program, pass: usize, notes: Kernel) {
        let level = self.unet.finest();
        self.unet.forward(program, pass);
        level.share(program, &level.change, None);
        let commit = wgsl!("neural/commit")
            .with(level.assembling())
            .bind("change", &level.change)
            .bind("gain", &self.gain)
            .bind("state", &self.state)
            .bind("residual", &level.residual)
            .with(notes);
        program.list(commit, level.nodes.places());
    }

    /// Asks for the first few fields, as they are now.
    pub fn leave(&self, count: usize) -> Result<Leaving> {
        let nodes = self.unet.finest().nodes;
        let state = self.gpu.read_back(&self.state.cast().part(0..count * nodes.positions()))?;
        Ok(Leaving { state, nodes, count })
    }

    /// Those of the first domain.
    pub fn fields(&self, count: usize) -> Result<Vec<Blocks>> {
        Ok(self.leave(count)?.arrived()?.swap_remove(0))
    }

    /// Replaces them.
    pub fn set_fields(&self, fields: &[Blocks]) {
        for (slot, blocks) in fields.iter().enumerate() {
            self.gpu
                .write(&self.state.cast().part(grid_of(self.unet.finest().nodes, slot, 0)), blocks);
        }
    }

    fn mixer(&self) -> Kernel {
        let level = self.unet.finest();
        wgsl!("neural/mix")
            .with(level.part.clone())
            .constant("SLOTS", self.slots)
            .constant("PULL", PULL)
            .bind("problems", &level.problems)
            .bind("mixings", &self.mixings)
            .bind("sides", &self.sides)
            .bind("state", &self.state)
            .set("slot_length", level.nodes.positions())
    }
}

/// A batch's fields on their way to the host.
pub struct Leaving {
    state: Readback<[f32; 16]>,
    nodes: Sheet,
    count: usize,
}

impl Leaving {
    /// Each domain's.
    pub fn arrived(self) -> Result<Vec<Vec<Blocks>>> {
        let (state, nodes, count) = (self.state.arrived()?, self.nodes, self.count);
        let own = |domain| Vec::from_fn(count, |slot| state[grid_of(nodes, slot, domain)].into());
        Ok(Vec::from_fn(nodes.count, own))
    }
}

/// Where a domain's field lies among the blocks of the state.
fn grid_of(nodes: Sheet, slot: usize, domain: usize) -> Range<usize> {
    let first = slot * nodes.positions() + nodes.position([0, 0], domain);
    first..first + nodes.grid_length()
}

fn side_blocks(spline: &Spline, domains: &[(&Domain, f64)]) -> Blocks {
    let domains = domains.par_iter().with_min_len(FEWEST_DOMAINS);
    domains.flat_map_iter(|(it, time)| it.side_blocks(spline, *time)).collect()
}
