//! A network's forward and backward passes, as products.

use super::{Kind, Layer, Network, SINE_FREQUENCY};
use crate::Result;
use crate::gpu::{Buffer, Gpu, Program, wgsl};
use crate::ops::{Chunk, Matrix, Product, Total, project};

/// A network on the device, with room for one chunk's activations.
pub struct Passes<'a> {
    /// All that training sets.
    pub weights: Buffer,
    network: &'a Network,
    chunks: &'a [Chunk],
    layers: Vec<Layer>,
    /// Each layer's input. SIREN's first is the chunk's points instead.
    inputs: Vec<Matrix>,
    /// Each activation's slope, which the backward pass turns into the adjoint of the layer's sums.
    slopes: Vec<Matrix>,
}

impl<'a> Passes<'a> {
    /// Uploads a network.
    pub fn new(gpu: &Gpu, network: &'a Network, chunks: &'a [Chunk]) -> Self {
        let (layers, quads) = (network.layers(), chunks.first().map_or(0, Chunk::quads));
        let room = |columns: usize| Matrix::zeros(gpu, quads, columns.div_ceil(4));
        let inputs = layers.iter().map(|layer| room(layer.inputs)).collect();
        let slopes = layers.iter().map(|layer| room(layer.outputs)).collect();
        Self { weights: gpu.upload(&network.weights), network, chunks, layers, inputs, slopes }
    }

    /// Records adding the prediction to the chunks' values.
    pub fn record_add_to(&self, program: &mut Program) {
        self.chunks.iter().for_each(|chunk| self.forward(program, chunk, false));
    }

    /// Records both passes. They add the mean squared error's gradient to `gradient`.
    pub fn record_gradient(&self, program: &mut Program, gradient: &Buffer) -> Result<()> {
        let ones = program.gpu().upload(&vec![1.0; 4 * self.inputs[0].height]);
        for chunk in self.chunks {
            self.forward(program, chunk, true);
            self.backward(program, chunk, &ones, gradient)?;
        }
        Ok(())
    }

    fn forward(&self, program: &mut Program, chunk: &Chunk, training: bool) {
        if let Some(lattice) = self.network.lattice() {
            lattice.interpolate(program, chunk, &self.weights, &self.inputs[0]);
        }
        let rows: usize = self.chunks.iter().map(|chunk| chunk.rows).sum();
        let frequency = if self.network.kind == Kind::Siren { SINE_FREQUENCY } else { 0.0 };
        for index in 0..self.layers.len() {
            let ending = match self.inputs.get(index + 1) {
                Some(outputs) => wgsl!("network/layer")
                    .constant("SINE_FREQUENCY", frequency)
                    .bind("outputs", &outputs.buffer),
                None => wgsl!("network/head")
                    .constant("TRAINING", training)
                    .bind("values", &chunk.values)
                    .set("rows", chunk.rows)
                    .set("misfit_rate", 2.0 / rows as f32),
            };
            let weights = self.weights_of(index);
            let parts = ending
                .with(wgsl!("network/bias"))
                .with(self.input_of(index, chunk).as_left(false))
                .with(weights.as_right(false))
                .bind("slopes", &self.slopes[index].buffer);
            Product::new(chunk.quads(), weights.height, weights.width).emit(program, parts);
        }
    }

    fn backward(
        &self,
        program: &mut Program,
        chunk: &Chunk,
        ones: &Buffer,
        gradient: &Buffer,
    ) -> Result<()> {
        let quads = chunk.quads();
        for (index, layer) in self.layers.iter().enumerate().rev() {
            let (weights, adjoint) = (self.weights_of(index), &self.slopes[index]);
            let operands = self.input_of(index, chunk).as_left(true).with(adjoint.as_right(false));
            let total = Total::add_to(gradient, layer.offset);
            Product::new(weights.height, quads, weights.width).accumulate(program, operands, total);
            let total = Total::add_to(gradient, layer.biases());
            project(program, adjoint.as_features(), [quads, weights.width], ones, total);

            let onward = Product::new(quads, weights.width, weights.height);
            let operands = adjoint.as_left(false).with(weights.as_right(true));
            if index > 0 {
                let slopes = &self.slopes[index - 1].buffer;
                let ending = wgsl!("network/layer_adjoint").bind("slopes", slopes);
                onward.emit(program, operands.with(ending));
            } else if let Some(lattice) = self.network.lattice() {
                // The interpolated features are spent, so their adjoint takes their place.
                onward.store(program, operands, &self.inputs[0].buffer);
                lattice.interpolate_adjoint(program, chunk, &self.inputs[0], gradient)?;
            }
        }
        Ok(())
    }

    fn input_of<'b>(&'b self, index: usize, chunk: &'b Chunk) -> &'b Matrix {
        if index == 0 && self.network.kind == Kind::Siren {
            &chunk.points
        } else {
            &self.inputs[index]
        }
    }

    fn weights_of(&self, index: usize) -> Matrix {
        let Layer { offset, inputs, outputs } = self.layers[index];
        let (height, width) = (inputs.div_ceil(4), outputs.div_ceil(4));
        Matrix { buffer: self.weights.clone(), offset: offset / 16, height, width }
    }
}
