//! Convolution and its two adjoints, on the shared tiled product.

use super::{Product, Sheet, Total, Vector};
use crate::error::Result;
use crate::gpu::{Buffer, Kernel, Program, wgsl};

/// A layer without biases, that keeps the grids' size and sees zeros beyond their edges.
///
/// Its results reach the sheet's spare positions, which whatever reads them next needs as zeros.
#[derive(Clone, Copy, Debug)]
pub struct Convolution {
    /// The window's side: 1 or 3.
    pub side: usize,
    /// The channels that it reads, a multiple of 4.
    pub inputs: usize,
    /// Those that it writes, likewise.
    pub outputs: usize,
    /// Where its weights start among a network's, a multiple of 16.
    pub offset: usize,
}

impl Convolution {
    /// The number of its weights.
    pub fn length(self) -> usize {
        self.side * self.side * self.inputs * self.outputs
    }

    /// Where the weight from an input under a tap to an output lies among a network's.
    pub fn weight(self, tap: usize, input: usize, output: usize) -> usize {
        let block = (tap * self.inputs + input) / 4 * (self.outputs / 4) + output / 4;
        self.offset + 16 * block + 4 * (output % 4) + input % 4
    }

    /// The ending that stores a result as it is.
    pub fn storing(output: &Vector) -> Kernel {
        wgsl!("ops/convolution/store").bind("output", output)
    }

    /// Records the layer. `ending` defines `finish`, as `shaders/ops/convolution/apply.wgsl` says.
    pub fn forward(
        self,
        program: &mut Program,
        weights: &Buffer,
        input: (Sheet, &Vector),
        ending: Kernel,
    ) -> Result<()> {
        self.apply(program, false, input, ending.bind("weights", weights))
    }

    /// Records the slopes of a loss in the input, from those in the output.
    pub fn backward(
        self,
        program: &mut Program,
        weights: &Buffer,
        slopes: (Sheet, &Vector),
        ending: Kernel,
    ) -> Result<()> {
        self.apply(program, true, slopes, ending.bind("weights", weights))
    }

    /// Adds the slopes of a loss in the weights to a network's `gradient`.
    pub fn add_gradient(
        self,
        program: &mut Program,
        input: (Sheet, &Vector),
        slopes: &Vector,
        gradient: &Buffer,
    ) -> Result<()> {
        let operands = wgsl!("ops/convolution/weights")
            .with(self.taps(input, [self.inputs, self.outputs]))
            .bind("output_slopes", slopes);
        let height = self.side * self.side * self.inputs / 4;
        let product =
            Product::new(height, input.0.positions() / 4, self.outputs / 4).in_tall_tiles();
        product.accumulate(program, operands, Total::add_to(gradient, self.offset))
    }

    fn apply(
        self,
        program: &mut Program,
        adjoint: bool,
        read: (Sheet, &Vector),
        ending: Kernel,
    ) -> Result<()> {
        let [from, to] =
            if adjoint { [self.outputs, self.inputs] } else { [self.inputs, self.outputs] };
        let parts = wgsl!("ops/convolution/apply")
            .with(self.taps(read, [from, to]))
            .with(ending)
            .constant("ADJOINT", adjoint)
            .set("first_weight", self.offset / 16);
        let depth = self.side * self.side * from / 4;
        Product::new(read.0.positions() / 4, depth, to / 4).in_tall_tiles().emit(program, parts)
    }

    fn taps(self, (sheet, read): (Sheet, &Vector), [from, to]: [usize; 2]) -> Kernel {
        wgsl!("ops/convolution/taps")
            .constant("SIDE", self.side)
            .constant("CHANNELS", from / 4)
            .constant("RESULTS", to / 4)
            .bind("convolved", read)
            .set("row_stride", sheet.stride())
            .set("last_position", sheet.positions() - 1)
    }
}
