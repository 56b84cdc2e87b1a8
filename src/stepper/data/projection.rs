//! Initial fields and sources, in each element's polynomials.

use super::{Formulas, Refresh, Sampling, into_element};
use crate::error::Result;
use crate::gpu::{Kernel, Program, wgsl};
use crate::math::legendre::gauss;
use crate::ops::{Batch, Job, Slots, Stored, Vector};
use crate::stepper::basis::{self, SITES};
use crate::stepper::forms::Fit;
use crate::stepper::mesh::Shape;
use crate::stepper::scene::Formula;
use crate::stepper::space::{Space, reading};
use nalgebra::SVector;
use rayon::prelude::*;

/// The Gauss points along a cell, or along each of its parts.
const POINTS: usize = 8;
/// Cells are split until the domain's longer side has this many points: for data that are sampled
/// at each stage and once, and each for smooth data and for data that jump.
const SIDE_POINTS: [[usize; 2]; 2] = [[128, 512], [512, 4096]];
/// A thread's loops stay well within lavapipe's limit.
const MAX_PARTS: usize = 32;

/// Formulas as polynomials on each element, which need not join up.
pub struct Projection {
    /// Samples, and then nine slots for each formula and element.
    pub local: Vector,
    first: usize,
    elements: usize,
    refresh: Refresh,
}

impl Projection {
    /// `once` promises that it is recorded a single time, which affords more points.
    pub fn new(space: &Space, formulas: &[Formula], once: bool) -> Result<Self> {
        let Space { gpu, mesh, .. } = *space;
        let fit = |shape: &Shape| (!shape.is_whole()).then(|| Fit::new(shape)).transpose();
        let fits = mesh.shapes.par_iter().map(fit).collect::<Result<Vec<_>>>()?;
        let mut blocks = Vec::new();
        let stored: Vec<_> = fits
            .iter()
            .map(|fit| fit.as_ref().map(|it| (it, Stored::of(&mut blocks, &it.matrix))))
            .collect();
        let (mut sampling, mut cut, mut whole) = (Sampling::default(), Vec::new(), Vec::new());
        for (index, element) in mesh.elements.iter().enumerate() {
            let Some((fit, matrix)) = stored[element.shape] else {
                whole.push([index, element.cell[0], element.cell[1], 0].map(|it| it as u32));
                continue;
            };
            let points: Vec<_> = fit.points.iter().map(|&at| mesh.position(index, at)).collect();
            for (part, formula) in formulas.iter().enumerate().filter(|it| !it.1.is_zero()) {
                let start = sampling.slots();
                sampling.push(formula, &points);
                cut.push((matrix, start..sampling.slots(), part * mesh.elements.len() + index));
            }
        }
        let (first, elements) = (sampling.quads.len(), mesh.elements.len());
        let local = gpu.zeros(first + SITES * elements * formulas.len());
        let job =
            |(matrix, inputs, place)| into_element(matrix, inputs, (first + SITES * place) as u32);
        let jobs: Vec<Job> = cut.into_iter().map(job).collect();

        let wanted =
            SIDE_POINTS[usize::from(once)][usize::from(formulas.iter().any(Formula::jumps))];
        let parts = wanted.div_ceil(POINTS * mesh.cells[0].max(mesh.cells[1])).min(MAX_PARTS);
        let project = wgsl!("stepper/project")
            .with(wgsl!("stepper/cell"))
            .constant("ROWS", 4)
            .bind("items", &gpu.upload(&whole))
            .bind("duals", &gpu.upload(&duals(parts)))
            .bind("local", &local)
            .set("points", POINTS * parts)
            .set("cell_width", mesh.spacing.x as f32)
            .set("cell_height", mesh.spacing.y as f32);
        let of_formula = |(part, formula): (usize, &Formula)| {
            let mut alone = Formulas::default();
            alone.number(formula);
            let kernel = project.clone().with(alone.compiled());
            (kernel.set("first_slot", first + SITES * elements * part), whole.len())
        };
        let mut kernels: Vec<_> =
            formulas.iter().enumerate().filter(|it| !it.1.is_zero()).map(of_formula).collect();
        kernels.push(sampling.kernel(gpu, &local));
        let products = Batch::new(gpu, &gpu.table(&blocks)?, &jobs, false);
        Ok(Self { local, first, elements, refresh: Refresh { kernels, products } })
    }

    /// Records the projection at the time that a [`Clock`] tells.
    pub fn record(&self, program: &mut Program, time: &Kernel) {
        self.refresh.record(program, time, &self.local);
    }

    /// The slots of a formula on an element.
    pub fn slots(&self, part: usize, element: usize) -> Slots {
        let first = (self.first + SITES * (part * self.elements + element)) as u32;
        first..first + SITES as u32
    }

    /// The part that reads a formula's polynomials as if they were a field.
    pub fn reading(&self, space: &Space, part: usize) -> Kernel {
        reading(&self.local, &space.element_slots(self.slots(part, 0).start as usize))
    }
}

/// The table of `shaders/stepper/project.wgsl`, for cells that are split into equal parts.
fn duals(parts: usize) -> Vec<[f32; 8]> {
    let mass = basis::gram(0).lu();
    let rule = (0..parts)
        .flat_map(|part| gauss(POINTS).iter().map(move |(s, weight)| (part as f64 + s, weight)));
    let dual = |(s, weight): (f64, &f64)| {
        let (s, weight) = (s / parts as f64, weight / parts as f64);
        let dual = mass.solve(&SVector::from(basis::shapes(s, 0))).unwrap_or_default() * weight;
        std::array::from_fn(|index| *dual.get(index).unwrap_or(&s) as f32)
    };
    rule.map(dual).collect()
}
