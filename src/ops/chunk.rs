//! Samples on the device, in pieces small enough for any binding, dispatch and loop.

use super::Matrix;
use crate::gpu::{Buffer, Gpu};

/// Some points, and a value at each.
pub struct Chunk {
    /// The number of points.
    pub rows: usize,
    /// A row of four coordinates for each.
    pub points: Matrix,
    /// Their values, padded with zeros to a whole quad.
    pub values: Buffer,
}

impl Chunk {
    /// Uploads as many chunks as the rows need.
    pub fn split(gpu: &Gpu, points: &[[f32; 4]], values: &[f32]) -> Vec<Self> {
        let size = gpu.tuning().chunk_rows;
        let upload = |(points, values): (&[[f32; 4]], &[f32])| Self {
            rows: points.len(),
            points: Matrix::upload(gpu, points.as_flattened(), 4),
            values: gpu.upload(values),
        };
        points.chunks(size).zip(values.chunks(size)).map(upload).collect()
    }

    /// The rows, in fours.
    pub fn quads(&self) -> usize {
        self.points.height
    }

    /// The values of all the chunks, in order.
    pub fn gather(gpu: &Gpu, chunks: &[Self]) -> crate::Result<Vec<f32>> {
        let mut values = Vec::new();
        for chunk in chunks {
            values.extend(gpu.download(&chunk.values)?);
        }
        Ok(values)
    }
}
