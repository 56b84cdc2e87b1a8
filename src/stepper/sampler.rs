//! Fields and their derivatives at any points.

use super::basis::Coefficients;
use super::mesh::Mesh;
use super::space::{reading, upload_sites};
use crate::error::Result;
use crate::gpu::{Gpu, Program, wgsl};
use crate::ops::Vector;
use glam::DVec2;
use rayon::prelude::*;

/// The points whose results fill one buffer, well within its limit.
const BATCH_POINTS: usize = 1 << 22;

/// The value, its slopes along x and y, and its Laplacian, with lengths in [`Mesh::unit`]s.
pub type Jet = [f32; 4];

/// Synthesises one field after another at the same points.
pub struct Sampler<'a> {
    program: Program<'a>,
    field: Vector,
    jets: Vec<Vector>,
    /// Whether each point is in the open domain.
    open: Vec<bool>,
}

impl<'a> Sampler<'a> {
    pub fn new(gpu: &'a Gpu, mesh: &Mesh, points: &[DVec2]) -> Result<Self> {
        let places: Vec<_> = points.par_iter().map(|&point| mesh.locate(point)).collect();
        let listed = |&(element, at): &(usize, DVec2)| {
            [element as u32, (at.x as f32).to_bits(), (at.y as f32).to_bits()]
        };
        let listed: Vec<_> = places.iter().flatten().map(listed).collect();
        let (field, mut program, mut jets) = (gpu.zeros(mesh.sites), Program::new(gpu), Vec::new());
        let kernel = wgsl!("stepper/synthesis")
            .with(reading(&field, &upload_sites(gpu, mesh)))
            .set("per_x", mesh.stretch().y as f32)
            .set("per_y", mesh.stretch().x as f32);
        for batch in listed.chunks(BATCH_POINTS) {
            let results = gpu.zeros(batch.len());
            program.list(
                kernel.clone().bind("points", &gpu.upload(batch)).bind("jets", &results),
                batch.len(),
            )?;
            jets.push(results);
        }
        Ok(Self { program, field, jets, open: places.iter().map(Option::is_some).collect() })
    }

    /// A field at each point; NaN in a solid.
    pub fn jets(&self, field: &Coefficients) -> Result<Vec<Jet>> {
        let gpu = self.program.gpu();
        gpu.write(&self.field, field);
        self.program.run()?;
        let batches =
            self.jets.iter().map(|jets| gpu.download(jets)).collect::<Result<Vec<_>>>()?;
        let mut found = batches.into_iter().flatten();
        Ok(self
            .open
            .iter()
            .map(|&open| open.then(|| found.next()).flatten().unwrap_or([f32::NAN; 4]))
            .collect())
    }
}
