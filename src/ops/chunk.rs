//! Samples on the device, in pieces small enough for any binding, dispatch and loop.

use super::Matrix;
use crate::Result;
use crate::data::{Jet, Request, Response};
use crate::gpu::{Buffer, Gpu, Kernel, Program};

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

    /// Records a kernel that has a thread for each quad of `points` and `values`.
    pub fn for_each_quad<'a>(gpu: &'a Gpu, chunks: &[Self], kernel: &Kernel) -> Program<'a> {
        let mut program = Program::new(gpu);
        for chunk in chunks {
            let kernel = kernel
                .clone()
                .bind("points", &chunk.points.buffer)
                .bind("values", &chunk.values)
                .set("quads", chunk.quads());
            program.threads(kernel, [chunk.quads(), 1, 1]);
        }
        program
    }

    /// A field's jets at points, with no variance. `add` adds the field to some chunks' values, and
    /// is told whether each quad is one point's jet, as in `shaders/lib/numbers.wgsl`.
    pub fn respond(
        gpu: &Gpu,
        points: &[[f64; 4]],
        request: &Request,
        add: impl Fn(&[Self], bool) -> Result<()>,
    ) -> Result<Response> {
        let pass = |axes: Option<[usize; 2]>| {
            let parts = if axes.is_some() { 4 } else { 1 };
            let rows = |point| {
                (0..parts).map(move |part| {
                    [0, 1, 2, 3].map(|axis| Jet::coordinate(point, axis, axes).0[part] as f32)
                })
            };
            let rows: Vec<[f32; 4]> = points.iter().flat_map(rows).collect();
            let chunks = Self::split(gpu, &rows, &vec![0.0; rows.len()]);
            add(&chunks, axes.is_some())?;
            let jet = |found: &[f32]| {
                Jet(std::array::from_fn(|part| found.get(part).map_or(0.0, |&it| it.into())))
            };
            Ok(Self::gather(gpu, &chunks)?.chunks(parts).map(jet).collect())
        };
        Ok(Response {
            jets: request.passes().into_iter().map(pass).collect::<Result<_>>()?,
            variances: Vec::new(),
        })
    }

    /// The values of all the chunks, in order.
    pub fn gather(gpu: &Gpu, chunks: &[Self]) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        for chunk in chunks {
            values.extend(gpu.download(&chunk.values)?);
        }
        Ok(values)
    }
}
