//! The slopes of a loss in a network's weights, from those in a pass's change.

use crate::gpu::{Gpu, Kernel, Program, wgsl};
use crate::ops::{Gradient, Total, Vector, sum};
use crate::stepper::neural::layers::NODE;
use crate::stepper::neural::level::{Level, Network, Remainder};
use crate::stepper::neural::unet::UNet;

/// A level's slopes, for all the passes that it keeps.
struct Slopes {
    stacked: Level,
    change: Vector,
    /// In what the layers give and read.
    output: Vector,
    input: Vector,
    /// In what each of the three layers gives, before its gates.
    ungated: [Vector; 3],
    /// In the residual that they read, and in the change that the coarser level began.
    residual: Vector,
    begun: Vector,
    gates: Vector,
    /// For one pass: the sum of those, and the slopes in the layer before them.
    summed_gates: Vector,
    rectified: Vector,
}

/// The backward passes of a [`UNet`].
pub struct Adjoint {
    levels: Vec<Slopes>,
    gradient: Gradient,
}

impl Adjoint {
    /// It adds to `gradient`.
    pub fn new(gpu: &Gpu, unet: &UNet, gradient: &Gradient) -> Self {
        let layers = unet.network.layers;
        let slopes = |level: &Level| {
            let (stacked, outputs) = (level.stacked(), layers.gates[1].outputs);
            let zeros = |channels| stacked.nodes.zeros(gpu, channels);
            let gates = zeros(outputs);
            Slopes {
                change: zeros(NODE),
                output: zeros(NODE),
                input: zeros(NODE),
                ungated: layers.fields.map(|layer| zeros(layer.outputs)),
                residual: zeros(NODE),
                begun: zeros(NODE),
                summed_gates: if level.kept > 1 {
                    level.nodes.zeros(gpu, outputs)
                } else {
                    gates.clone()
                },
                gates,
                rectified: level.nodes.zeros(gpu, layers.width),
                stacked,
            }
        };
        Self { levels: unet.levels.iter().map(slopes).collect(), gradient: gradient.clone() }
    }

    /// Where a loss puts its slopes in a pass's finest change.
    pub fn change_slopes(&self, unet: &UNet, pass: usize) -> Vector {
        unet.finest().of_pass(&self.levels[0].change, pass)
    }

    /// Records the adjoints of the passes that are kept. A stage has gone backward `done` times before.
    pub fn backward(&self, program: &mut Program, unet: &UNet, done: usize) {
        let Network { layers, weights } = &unet.network;
        for (index, slopes) in self.levels.iter().enumerate() {
            let (level, gate_slopes) = (&slopes.stacked, slopes.gates.cast());
            let gated = level.gated(layers);
            let before_gates = |kernel: Kernel, layer: usize| {
                gated(kernel)
                    .bind("slopes", &slopes.ungated[layer])
                    .with(Total::of_chunk(&gate_slopes, done).part())
            };
            level.lift(program, Remainder::Whole(&slopes.change), &slopes.output);
            let of_output = |kernel: Kernel| kernel.bind("output_slopes", &slopes.output);
            let last = of_output(
                wgsl!("neural/last_adjoint")
                    .bind("input", &level.inputs[0])
                    .bind("ungated", &level.ungated),
            );
            program.list(before_gates(last, 2), 4 * level.nodes.positions());
            for (number, layer) in layers.fields.iter().enumerate().rev() {
                let (input, own) = (&level.inputs[number], &slopes.ungated[number]);
                layer.add_gradient(program, (level.nodes, input), own, &self.gradient);
                let ending = match number.checked_sub(1) {
                    Some(hidden) => before_gates(wgsl!("neural/endings/hidden_adjoint"), hidden)
                        .bind("gated", input)
                        .set("first_gate", layers.first_gate(hidden) / 4),
                    None if index == unet.links.len() => continue,
                    None => gated(of_output(wgsl!("neural/endings/first_adjoint")))
                        .bind("slopes", &slopes.input),
                };
                layer.backward(program, weights, (level.nodes, own), ending);
            }
            if let Some(link) = unet.links.get(index) {
                level.lower(program, &slopes.input, false, &slopes.residual);
                // The operator is its own adjoint, and pooling is upsampling's.
                level.share(program, &slopes.residual, None);
                level.remainder(program, Remainder::LessShares(&slopes.change), &slopes.begun);
                link.pooling.record(program, &slopes.begun, &self.levels[index + 1].change);
            }
        }
    }

    /// Records the adjoint of [`UNet::gate`], once all of a stage's passes have gone backward.
    pub fn through_gates(&self, program: &mut Program, unet: &UNet) {
        let Network { layers, weights } = &unet.network;
        let [first, second] = layers.gates;
        for (level, slopes) in unet.levels.iter().zip(&self.levels) {
            let (nodes, gradient) = (level.nodes, &self.gradient);
            if level.kept > 1 {
                let summed = slopes.summed_gates.cast();
                sum(
                    program,
                    &slopes.gates.cast(),
                    level.kept,
                    summed.length(),
                    Total::of_chunk(&summed, 0),
                );
            }
            second.add_gradient(program, (nodes, &level.rectified), &slopes.summed_gates, gradient);
            let ending = wgsl!("neural/endings/rectified_adjoint")
                .bind("rectified", &level.rectified)
                .bind("slopes", &slopes.rectified);
            second.backward(program, weights, (nodes, &slopes.summed_gates), ending);
            first.add_gradient(program, (nodes, &level.features), &slopes.rectified, gradient);
        }
    }
}
