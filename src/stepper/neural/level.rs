//! One resolution of a batch of domains: its energy, and the gated layers that lower it.

use super::layers::{FEATURES, Layers, NODE};
use super::spline::{POINTS, Spline};
use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Kernel, Program, wgsl};
use crate::ops::{Filter, Sheet, Vector};

/// The direct path's gain. Jacobi's sweeps converge below about 0.6.
const DIRECT: f32 = 0.4;

/// A domain's stage on one level. `shaders/neural/level.wgsl` says what it means.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Problem {
    pub stiffness: f32,
    pub penalty: f32,
    pub stretch: f32,
    pub padding: f32,
    pub held: [u32; 4],
}

/// A network on the device. All levels share it.
#[derive(Clone)]
pub struct Network {
    pub layers: Layers,
    pub weights: Buffer,
}

/// Whether the cells' shares are taken from a tensor, and which, for [`Level::remainder`].
pub enum Remainder<'a> {
    Whole(&'a Vector),
    LessShares(&'a Vector),
    MinusShares,
}

/// How many domains a level has, and for how many passes it keeps what the layers read and give.
#[derive(Clone, Copy)]
pub struct Batches {
    pub domains: usize,
    pub kept: usize,
}

impl Batches {
    pub const ONE: Self = Self { domains: 1, kept: 1 };
}

#[derive(Clone)]
pub struct Level {
    pub cells: [usize; 2],
    pub nodes: Sheet,
    /// Of blocks of 4 x 4 points.
    pub points: Sheet,
    /// The part that every kernel on it needs.
    pub part: Kernel,
    pub problems: Buffer<Problem>,
    pub occupancy: Vector,
    pub scale: Vector,
    pub residual: Vector,
    pub change: Vector,
    pub features: Vector,
    pub rectified: Vector,
    pub gates: Vector,
    /// What each of the three layers reads, and what the last gives before its gates: a sheet for each
    /// pass that is kept.
    pub inputs: [Vector; 3],
    pub ungated: Vector,
    pub shares: Vector,
    pub kept: usize,
    /// What the layers give.
    output: Vector,
    /// For waves and heat, whose one level has no coarser change to take into account.
    whitening: Option<Filter>,
}

impl Level {
    pub fn new(
        gpu: &Gpu,
        spline: &Spline,
        layers: &Layers,
        cells: [usize; 2],
        Batches { domains: count, kept }: Batches,
    ) -> Result<Self> {
        let nodes = Sheet { size: cells.map(|it| it + 1), count };
        let points = Sheet { size: cells.map(|it| 2 * it), count };
        let part = wgsl!("neural/level")
            .with(wgsl!("lib/sheet"))
            .with(wgsl!("stepper/cell"))
            .with(spline.part())
            .set("cells_x", cells[0])
            .set("cells_y", cells[1])
            .set("domains", count);
        let zeros = |channels| nodes.zeros(gpu, channels);
        let stack = |channels| Sheet { count: kept * count, ..nodes }.zeros(gpu, channels);
        let whitening = || Filter::new(gpu, nodes, &cells.map(|it| spline.whitening(it)));
        Ok(Self {
            cells,
            nodes,
            points,
            part,
            problems: gpu.zeros(count),
            occupancy: points.zeros(gpu, 16),
            scale: zeros(NODE),
            residual: zeros(NODE),
            change: zeros(NODE),
            features: zeros(FEATURES),
            rectified: zeros(layers.width),
            gates: zeros(layers.gates[1].outputs),
            inputs: layers.fields.map(|layer| stack(layer.inputs)),
            ungated: stack(NODE),
            shares: stack(36),
            kept,
            output: zeros(NODE),
            whitening: (spline.order == 0).then(whitening).transpose()?,
        })
    }

    /// The level whose domains are those of all the kept passes, for going backward through them at once.
    pub fn stacked(&self) -> Self {
        let nodes = Sheet { count: self.kept * self.nodes.count, ..self.nodes };
        Self { nodes, kept: 1, ..self.clone() }
    }

    /// One pass's sheet, from a tensor that has one for each that is kept.
    pub fn of_pass(&self, stack: &Vector, pass: usize) -> Vector {
        let (length, place) = (stack.length() / self.kept, pass % self.kept);
        stack.part(place * length..(place + 1) * length)
    }

    pub fn cell_count(&self) -> usize {
        self.nodes.count * self.cells[0] * self.cells[1]
    }

    /// The part that reads cells from the fields in a buffer.
    pub fn gathering(&self, fields: &Vector) -> Kernel {
        wgsl!("neural/gather")
            .with(self.part.clone())
            .bind("field", fields)
            .bind("problems", &self.problems)
            .set("slot_length", self.nodes.positions())
    }

    /// The part that adds up the cells' shares.
    pub fn assembling(&self) -> Kernel {
        wgsl!("neural/assemble")
            .with(self.part.clone())
            .bind("local", &self.shares)
            .bind("scale", &self.scale)
            .set("last_node", self.nodes.positions() - 1)
    }

    /// The part that an ending needs to find the gates.
    pub fn gated(&self, layers: &Layers) -> impl Fn(Kernel) -> Kernel {
        |kernel| {
            kernel
                .with(wgsl!("neural/endings/gated"))
                .constant("GATES", layers.gates[1].outputs / 4)
                .set("gated_positions", 4 * self.gates.length() / layers.gates[1].outputs)
                .constant("DIRECT", DIRECT)
                .bind("gates", &self.gates)
        }
    }

    /// Records the cells' shares of the energy's slope: for a change, or for a field under `loads`.
    pub fn share(&self, program: &mut Program, field: &Vector, loads: Option<&Vector>) {
        let kernel = wgsl!("neural/operator")
            .with(self.gathering(field))
            .constant("LOADS", loads.is_some())
            .bind("pointwise", loads.unwrap_or(&self.occupancy))
            .bind("local", &self.shares);
        program.teams(kernel, self.cell_count(), POINTS);
    }

    /// Records a remainder into `result`.
    pub fn remainder(&self, program: &mut Program, of: Remainder, result: &Vector) {
        self.combine(program, of, [false; 2], result);
    }

    /// Records copying a tensor into `result`, or adding it.
    pub fn copy(&self, program: &mut Program, from: &Vector, adds: bool, result: &Vector) {
        self.combine(program, Remainder::Whole(from), [false, adds], result);
    }

    /// Records a remainder in the terms that the layers read: scaled, and then whitened.
    pub fn lift(&self, program: &mut Program, of: Remainder, result: &Vector) {
        match (&self.whitening, of) {
            (Some(filter), Remainder::Whole(whole)) => {
                filter.after_scaling(program, [whole, &self.scale, result]);
            }
            (Some(_), _) => unreachable!("a whitened level has no coarser one"),
            (None, of) => self.combine(program, of, [true, false], result),
        }
    }

    /// The adjoint of that, from what the layers give to coefficients. It may add them to `result`.
    pub fn lower(&self, program: &mut Program, given: &Vector, adds: bool, result: &Vector) {
        match &self.whitening {
            Some(_) if adds => unreachable!("a whitened level has no coarser one"),
            Some(filter) => filter.before_scaling(program, [given, &self.scale, result]),
            None => self.combine(program, Remainder::Whole(given), [true, adds], result),
        }
    }

    fn combine(
        &self,
        program: &mut Program,
        of: Remainder,
        [scaled, adds]: [bool; 2],
        result: &Vector,
    ) {
        let (whole, has_shares) = match of {
            Remainder::Whole(whole) => (Some(whole), false),
            Remainder::LessShares(whole) => (Some(whole), true),
            Remainder::MinusShares => (None, true),
        };
        let kernel = wgsl!("neural/remainder")
            .with(self.assembling())
            .constant("HAS_WHOLE", whole.is_some())
            .constant("HAS_SHARES", has_shares)
            .constant("SCALED", scaled)
            .constant("ADDS", adds)
            .bind("whole", whole.unwrap_or(&self.scale))
            .bind("remainder", result);
        program.list(kernel, self.nodes.places());
    }

    /// Records what the gates see, from the occupancy and the problems.
    pub fn survey(&self, program: &mut Program) {
        let kernel = wgsl!("neural/features")
            .with(self.part.clone())
            .bind("problems", &self.problems)
            .bind("occupancy", &self.occupancy)
            .bind("features", &self.features)
            .bind("scale", &self.scale);
        program.teams(kernel, self.nodes.places(), POINTS);
    }

    /// Records the gates.
    pub fn gate(&self, program: &mut Program, network: &Network) {
        let tensors = [&self.features, &self.rectified, &self.gates];
        for (index, layer) in network.layers.gates.iter().enumerate() {
            let ending = wgsl!("neural/endings/gates")
                .constant("RECTIFIED", index == 0)
                .bind("features", &self.features)
                .bind("output", tensors[index + 1]);
            layer.forward(program, &network.weights, (self.nodes, tensors[index]), ending);
        }
    }

    /// Records the three layers. They add to the change if a coarser level has begun it.
    pub fn smooth(&self, program: &mut Program, network: &Network, pass: usize, begun: bool) {
        let (Network { layers, weights }, mut left) = (network, Remainder::Whole(&self.residual));
        if begun {
            self.share(program, &self.change, None);
            left = Remainder::LessShares(&self.residual);
        }
        let inputs = self.inputs.each_ref().map(|it| self.of_pass(it, pass));
        self.lift(program, left, &inputs[0]);
        for (index, layer) in layers.fields.iter().enumerate() {
            let ending = match inputs.get(index + 1) {
                Some(next) => wgsl!("neural/endings/hidden")
                    .bind("output", next)
                    .set("first_gate", layers.first_gate(index) / 4),
                None => wgsl!("neural/endings/last")
                    .bind("input", &inputs[0])
                    .bind("ungated", &self.of_pass(&self.ungated, pass))
                    .bind("output", &self.output),
            };
            let ending = self.gated(layers)(ending);
            layer.forward(program, weights, (self.nodes, &inputs[index]), ending);
        }
        self.lower(program, &self.output, begun, &self.change);
    }
}
