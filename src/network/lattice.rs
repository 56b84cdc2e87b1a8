//! The grid baseline's features: multilinear interpolation and its adjoint.

use crate::Result;
use crate::gpu::{Buffer, Kernel, Program, wgsl};
use crate::ops::{Chunk, Matrix, from_blocks};

#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub dims: usize,
}

impl Lattice {
    pub const FEATURES: usize = 16;

    fn side(self) -> usize {
        [64, 64, 32, 16][self.dims - 1]
    }

    pub fn nodes(self) -> usize {
        self.side().pow(self.dims as u32)
    }

    pub fn interpolate(
        self,
        program: &mut Program,
        chunk: &Chunk,
        nodes: &Buffer,
        features: &Matrix,
    ) {
        let kernel = self
            .on_chunk(wgsl!("network/interpolate"), chunk)
            .bind("nodes", nodes)
            .bind("outputs", &features.buffer)
            .set("quads", chunk.quads());
        program.threads(kernel, [4 * chunk.quads(), 1, 1]);
    }

    pub fn interpolate_adjoint(
        self,
        program: &mut Program,
        chunk: &Chunk,
        adjoints: &Matrix,
        gradient: &Buffer,
    ) -> Result<()> {
        let gpu = program.gpu();
        let points = from_blocks(&gpu.download(&chunk.points.buffer)?, chunk.rows, 4);
        let mut around = vec![Vec::new(); self.nodes()];
        for (row, point) in (0u32..).zip(points.chunks(4)) {
            self.corners(point).for_each(|node| around[node].push(row));
        }
        let ends = around.iter().scan(0, |end, rows| {
            *end += rows.len() as u32;
            Some(*end)
        });
        let starts: Vec<u32> = [0].into_iter().chain(ends).collect();
        let kernel = self
            .on_chunk(wgsl!("network/interpolate_adjoint"), chunk)
            .bind("adjoints", &adjoints.buffer)
            .bind("starts", &gpu.upload(&starts))
            .bind("neighbours", &gpu.upload(&around.concat()))
            .bind("gradient", gradient)
            .set("node_count", self.nodes());
        program.threads(kernel, [self.nodes(), 1, 1]);
        Ok(())
    }

    /// The nodes of the cell that holds a point.
    fn corners(self, point: &[f32]) -> impl Iterator<Item = usize> {
        let side = self.side();
        let cell = move |x: f32| (((x + 1.0) * 0.5 * (side - 1) as f32) as usize).min(side - 2);
        (0..1 << self.dims).map(move |corner| {
            let along = |axis: usize| cell(point[axis]) + (corner >> axis & 1);
            (0..self.dims).rev().fold(0, |node, axis| node * side + along(axis))
        })
    }

    fn on_chunk(self, kernel: Kernel, chunk: &Chunk) -> Kernel {
        kernel
            .with(wgsl!("network/lattice"))
            .constant("DIMS", self.dims)
            .constant("SIDE", self.side())
            .bind("points", &chunk.points.buffer)
    }
}
