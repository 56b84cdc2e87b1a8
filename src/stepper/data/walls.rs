//! What is given on boundaries.

use super::{Refresh, Sampling, into_element};
use crate::error::Result;
use crate::gpu::{Kernel, Program};
use crate::ops::{Batch, Slots, Stored, Vector};
use crate::stepper::basis::SITES;
use crate::stepper::forms::Root;
use crate::stepper::space::Space;

/// The boundaries' data, sampled and turned into each element's `d`.
pub struct WallData {
    /// Samples, then what `shaders/stepper/term.wgsl` calls `boundary`, then spare slots.
    pub buffer: Vector,
    /// Each element's samples.
    pub samples: Vec<Slots>,
    /// Where each element with data or reactions has its `d`.
    pub places: Vec<Option<u32>>,
    pub first_spare: u32,
    pub varies_in_time: bool,
    refresh: Refresh,
}

impl WallData {
    /// For the stiffness root of each shape.
    pub fn new(space: &Space, roots: &[&Root], spare: usize) -> Result<Self> {
        let Space { gpu, mesh, .. } = *space;
        let (mut sampling, mut samples) = (Sampling::default(), Vec::new());
        for element in 0..mesh.elements.len() {
            let start = sampling.slots();
            for wall in &space.cut_of(element).walls {
                let points: Vec<_> =
                    wall.samples.iter().map(|it| mesh.position(element, it.at)).collect();
                wall.condition.data().iter().for_each(|formula| sampling.push(formula, &points));
            }
            samples.push(start..sampling.slots());
        }
        let mut blocks = Vec::new();
        let stored: Vec<_> = roots.iter().map(|root| Stored::of(&mut blocks, &root.data)).collect();
        let (mut free, mut places, mut jobs) = (sampling.slots(), Vec::new(), Vec::new());
        for (element, samples) in mesh.elements.iter().zip(&samples) {
            let wanted = !samples.is_empty() || !roots[element.shape].reactions.is_empty();
            places.push(wanted.then_some(free));
            if !samples.is_empty() {
                jobs.push(into_element(stored[element.shape], samples.clone(), free));
            }
            free += if wanted { 2 * SITES as u32 } else { 0 };
        }
        let buffer = gpu.zeros(free as usize + spare);
        let products = Batch::new(gpu, &gpu.table(&blocks)?, &jobs, false);
        let refresh = Refresh { kernels: vec![sampling.kernel(gpu, &buffer)], products };
        let varies_in_time = sampling.formulas.vary_in_time();
        Ok(Self { buffer, samples, places, first_spare: free, varies_in_time, refresh })
    }

    /// Records the sampling at the time that a [`Clock`] tells.
    pub fn record(&self, program: &mut Program, time: &Kernel) {
        self.refresh.record(program, time, &self.buffer);
    }
}
