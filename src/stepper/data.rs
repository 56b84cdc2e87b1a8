//! A scene's expressions on the device: in each element's polynomials, and along its walls.

use super::basis::{self, SITES};
use super::forms::{Fit, Root};
use super::scene::Formula;
use super::space::{Space, reading};
use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Kernel, Program, wgsl};
use crate::math::legendre::gauss;
use crate::ops::{Batch, Job, Slots, Stored, Vector};
use glam::DVec2;
use nalgebra::{DMatrix, SVector};
use rayon::prelude::*;

/// The Gauss points along a cell, or along each of its parts.
const POINTS: usize = 8;
/// Cells are split until the domain's longer side has this many points: for data that are sampled
/// at each stage and once, and each for smooth data and for data that jump.
const SIDE_POINTS: [[usize; 2]; 2] = [[128, 512], [512, 4096]];
/// A thread's loops stay well within lavapipe's limit.
const MAX_PARTS: usize = 32;

/// Counts steps on the device, so that one recorded step serves for all.
pub struct Clock {
    pub steps: Buffer<u32>,
    pub time_step: f64,
}

impl Clock {
    pub fn new(gpu: &Gpu, time_step: f64) -> Self {
        Self { steps: gpu.zeros(1), time_step }
    }

    /// The part that tells the time at this fraction of the current step.
    pub fn at(&self, fraction: f64) -> Kernel {
        wgsl!("stepper/clock")
            .bind("clock", &self.steps)
            .set("time_step", self.time_step as f32)
            .set("fraction", fraction as f32)
    }
}

/// The part that defines `formula`.
fn compiled(formulas: &[&Formula]) -> Kernel {
    let case = |(which, formula): (usize, &&Formula)| {
        format!("case {which}u {{\n{}}}\n", formula.expression.wgsl())
    };
    let cases: String = formulas.iter().enumerate().map(case).collect();
    let text = format!(
        "fn formula(which: u32, variables: vec3f) -> f32 {{\nswitch which {{\n{cases}default {{ return 0.0; }}\n}}\n}}"
    );
    Kernel::generated("formulas", text).with(wgsl!("lib/formula"))
}

/// Points at which formulas are sampled, into the first slots of a buffer.
#[derive(Default)]
struct Sampling<'a> {
    formulas: Vec<&'a Formula>,
    /// The text of each, by which equal ones are merged.
    texts: Vec<String>,
    quads: Vec<[[f32; 4]; 3]>,
}

impl<'a> Sampling<'a> {
    /// Adds a multiple of four points.
    fn push(&mut self, formula: &'a Formula, points: &[DVec2]) {
        let known = self.formulas.iter().position(|known| std::ptr::eq(*known, formula));
        let which = known.unwrap_or_else(|| {
            let text = formula.expression.wgsl();
            self.texts.iter().position(|known| *known == text).unwrap_or_else(|| {
                self.formulas.push(formula);
                self.texts.push(text);
                self.texts.len() - 1
            })
        });
        let quad = |four: &[DVec2; 4]| {
            [four.map(|it| it.x as f32), four.map(|it| it.y as f32), [which as f32; 4]]
        };
        self.quads.extend(points.as_chunks().0.iter().map(quad));
    }

    fn slots(&self) -> u32 {
        self.quads.len() as u32
    }

    fn kernel(&self, gpu: &Gpu, samples: &Vector) -> (Kernel, usize) {
        let kernel = wgsl!("stepper/samples").with(compiled(&self.formulas));
        (kernel.bind("quads", &gpu.upload(&self.quads)).bind("samples", samples), self.quads.len())
    }
}

/// The kernel that puts a formula of time alone into a buffer's first slot.
pub fn signal(gpu: &Gpu, formula: &Formula, buffer: &Vector) -> Kernel {
    let mut sampling = Sampling::default();
    sampling.push(formula, &[DVec2::ZERO; 4]);
    sampling.kernel(gpu, buffer).0
}

/// Kernels that sample formulas, and the products that follow them.
struct Refresh {
    kernels: Vec<(Kernel, usize)>,
    products: Batch,
}

impl Refresh {
    fn record(&self, program: &mut Program, time: &Kernel, buffer: &Vector) -> Result<()> {
        for (kernel, threads) in self.kernels.iter().filter(|it| it.1 > 0) {
            program.list(kernel.clone().with(time.clone()), *threads)?;
        }
        self.products.record(program, buffer, None)
    }
}

/// Each slot of a run by itself.
pub fn singly(slots: Slots) -> impl Iterator<Item = Slots> {
    slots.map(|slot| slot..slot + 1)
}

pub fn store(blocks: &mut Vec<[f32; 16]>, matrix: &DMatrix<f64>) -> Stored {
    Stored::append(blocks, matrix.shape(), |row, column| matrix[(row, column)])
}

/// A product from a run of slots into the nine from `first` on.
fn into_element(matrix: Stored, inputs: Slots, first: u32) -> Job {
    let results = (first..first + SITES as u32).map(|slot| (slot, 0..0)).collect();
    Job { matrix, inputs: singly(inputs).collect(), results }
}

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
        let fit =
            |shape: &super::mesh::Shape| (!shape.is_whole()).then(|| Fit::new(shape)).transpose();
        let fits = mesh.shapes.par_iter().map(fit).collect::<Result<Vec<_>>>()?;
        let mut blocks = Vec::new();
        let stored: Vec<_> = fits
            .iter()
            .map(|fit| fit.as_ref().map(|it| (it, store(&mut blocks, &it.matrix))))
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
            let kernel = project.clone().with(compiled(&[formula]));
            (kernel.set("first_slot", first + SITES * elements * part), whole.len())
        };
        let mut kernels: Vec<_> =
            formulas.iter().enumerate().filter(|it| !it.1.is_zero()).map(of_formula).collect();
        kernels.push(sampling.kernel(gpu, &local));
        let products = Batch::new(gpu, &gpu.table(&blocks)?, &jobs, false);
        Ok(Self { local, first, elements, refresh: Refresh { kernels, products } })
    }

    /// Records the projection at the time that a [`Clock`] tells.
    pub fn record(&self, program: &mut Program, time: &Kernel) -> Result<()> {
        self.refresh.record(program, time, &self.local)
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
        let stored: Vec<_> = roots.iter().map(|root| store(&mut blocks, &root.data)).collect();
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
        let varies_in_time = sampling.formulas.iter().any(|formula| formula.varies_in_time());
        Ok(Self { buffer, samples, places, first_spare: free, varies_in_time, refresh })
    }

    /// Records the sampling at the time that a [`Clock`] tells.
    pub fn record(&self, program: &mut Program, time: &Kernel) -> Result<()> {
        self.refresh.record(program, time, &self.buffer)
    }
}
