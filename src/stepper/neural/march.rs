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
use crate::gpu::{Buffer, Gpu, Kernel, Program, wgsl};
use crate::ops::Vector;
use rayon::prelude::*;

/// Fewer domains are not worth a thread.
pub const FEWEST_DOMAINS: usize = 3;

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

    /// Makes these the domains.
    pub fn enter(&self, domains: &[&Domain]) {
        self.unet.pose(self.gpu, &Vec::from_iter(domains.iter().map(|it| it.problem())));
        let (gpu, all) = (self.gpu, &self.survey);
        domains.par_iter().enumerate().with_min_len(FEWEST_DOMAINS).for_each(|(index, domain)| {
            gpu.write_at(all, index * domain.survey.len(), &domain.survey);
        });
    }

    /// Sets each domain's time, and if asked what its sides hold then.
    pub fn set_times(&self, domains: &[(&Domain, f64)], with_sides: bool) {
        let moments: Vec<_> = domains.iter().map(|(domain, time)| domain.moment(*time)).collect();
        self.gpu.write(&self.moments, &moments);
        if with_sides {
            let (spline, domains) = (&self.spline, domains.par_iter().with_min_len(FEWEST_DOMAINS));
            let blocks = domains.flat_map_iter(|(it, time)| it.side_blocks(spline, *time));
            self.gpu.write(&self.sides, &blocks.collect::<Vec<_>>());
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

    /// Takes each domain's step of this number. `stage` runs what was recorded for one.
    pub fn step(
        &self,
        domains: &[(&Domain, usize)],
        sides_vary: bool,
        stage: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()> {
        let fractions = domains[0].0.scheme.fractions();
        let mixings = |index| domains.iter().map(move |(domain, _)| domain.scheme.mixing(index));
        for (index, fraction) in fractions.iter().enumerate() {
            let time =
                |(it, step): &(&Domain, usize)| (*step as f64 + fraction) * it.scheme.time_step;
            let times: Vec<_> = domains.iter().map(|it| (it.0, time(it))).collect();
            self.set_times(&times, sides_vary);
            self.set_mixings(mixings(index).flatten());
            stage()?;
        }
        let Some(closings) = mixings(fractions.len()).collect::<Option<Vec<_>>>() else {
            return Ok(());
        };
        self.set_mixings(closings);
        self.closing.start()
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

    /// The blocks of the first few fields: a sheet of them for each.
    pub fn fields(&self, count: usize) -> Result<Vec<Vec<[f32; 16]>>> {
        let length = self.unet.finest().nodes.positions();
        let state = self.gpu.download(&self.state.part(0..4 * count * length))?;
        Ok(bytemuck::cast_slice(&state).chunks(length).map(Vec::from).collect())
    }

    /// Replaces the first few.
    pub fn set_fields(&self, fields: &[Vec<[f32; 16]>]) {
        self.gpu.write(&self.state, bytemuck::cast_slice(&fields.concat()));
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
