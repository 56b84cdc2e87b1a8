//! The layers of a network, and where their weights lie.

use crate::ops::Convolution;
use rand::Rng;
use rand_distr::{Distribution, StandardNormal};

/// The coefficients of a node.
pub const NODE: usize = 16;
/// What `shaders/neural/features.wgsl` tells of it.
pub const FEATURES: usize = 24;

/// Three layers from the residual to the change, and two from the surroundings to their gates.
#[derive(Clone, Copy, Debug)]
pub struct Layers {
    /// The channels of the hidden layers.
    pub width: usize,
    pub fields: [Convolution; 3],
    pub gates: [Convolution; 2],
}

impl Layers {
    pub fn new(width: usize) -> Self {
        let mut offset = 0;
        let mut layer = |side, inputs, outputs| {
            let layer = Convolution { side, inputs, outputs, offset };
            offset += layer.length();
            layer
        };
        let fields = [layer(3, NODE, width), layer(3, width, width), layer(3, width, NODE)];
        // The gates are the last layer's, the direct path's, and the two hidden layers'.
        let gates = [layer(3, FEATURES, width), layer(1, width, 2 * NODE + 2 * width)];
        Self { width, fields, gates }
    }

    /// Where the gates of a hidden layer start.
    pub fn first_gate(&self, hidden: usize) -> usize {
        2 * NODE + hidden * self.width
    }

    /// Each layer, with its name in a file.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, Convolution)> {
        let names = ["field1", "field2", "field3", "gate1", "gate2"];
        names.into_iter().zip(self.fields.into_iter().chain(self.gates))
    }

    pub fn length(&self) -> usize {
        self.gates[1].offset + self.gates[1].length()
    }

    /// Weights to start from. The hidden layers pass their input on, which spares learning to. The
    /// last layers are zero, which leaves a damped Jacobi sweep.
    pub fn initial(&self, random: &mut impl Rng) -> Vec<f32> {
        let mut weights = vec![0.0; self.length()];

        for (layer, noise) in [(self.fields[0], 0.3), (self.fields[1], 0.3), (self.gates[0], 1.0)] {
            let spread = noise / ((layer.side * layer.side * layer.inputs) as f32).sqrt();
            for weight in &mut weights[layer.offset..][..layer.length()] {
                *weight = spread * Distribution::<f32>::sample(&StandardNormal, random);
            }
        }
        for layer in &self.fields[..2] {
            for output in 0..layer.outputs {
                weights[layer.weight(4, output % layer.inputs, output)] += 1.0;
            }
        }
        weights
    }
}
