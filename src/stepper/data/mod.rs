//! A scene's expressions on the device: in each element's polynomials, and along its walls.

mod projection;
mod walls;

pub use projection::Projection;
pub use walls::WallData;

use super::basis::SITES;
use super::scene::Formula;
use crate::gpu::{Buffer, Gpu, Kernel, Program, wgsl};
use crate::ops::{Batch, Job, Slots, Stored, Vector, singly};
use glam::DVec2;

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

/// Formulas that one kernel evaluates. Equal ones are merged.
#[derive(Default)]
pub struct Formulas<'a> {
    /// The text of each distinct one.
    texts: Vec<String>,
    numbers: Vec<(&'a Formula, usize)>,
}

impl<'a> Formulas<'a> {
    /// The `which` of a formula, which is added if it is new.
    pub fn number(&mut self, formula: &'a Formula) -> usize {
        if let Some((_, which)) = self.numbers.iter().rfind(|it| std::ptr::eq(it.0, formula)) {
            return *which;
        }
        let text = formula.expression.wgsl();
        let which = self.texts.iter().position(|known| *known == text).unwrap_or_else(|| {
            self.texts.push(text);
            self.texts.len() - 1
        });
        self.numbers.push((formula, which));
        which
    }

    pub fn vary_in_time(&self) -> bool {
        self.numbers.iter().any(|(formula, _)| formula.varies_in_time())
    }

    /// The part that defines `formula`. It is zero for any other `which`.
    pub fn compiled(&self) -> Kernel {
        let case = |(which, text)| format!("case {which}u {{\n{text}}}\n");
        let cases: String = self.texts.iter().enumerate().map(case).collect();
        let text = format!(
            "fn formula(which: u32, variables: vec3f) -> f32 {{\nswitch which {{\n{cases}default {{ return 0.0; }}\n}}\n}}"
        );
        Kernel::generated("formulas", text).with(wgsl!("lib/formula"))
    }
}

/// Points at which formulas are sampled, into the first slots of a buffer.
#[derive(Default)]
struct Sampling<'a> {
    formulas: Formulas<'a>,
    quads: Vec<[[f32; 4]; 3]>,
}

impl<'a> Sampling<'a> {
    /// Adds a multiple of four points.
    fn push(&mut self, formula: &'a Formula, points: &[DVec2]) {
        let which = self.formulas.number(formula);
        let quad = |four: &[DVec2; 4]| {
            [four.map(|it| it.x as f32), four.map(|it| it.y as f32), [which as f32; 4]]
        };
        self.quads.extend(points.as_chunks().0.iter().map(quad));
    }

    fn slots(&self) -> u32 {
        self.quads.len() as u32
    }

    fn kernel(&self, gpu: &Gpu, samples: &Vector) -> (Kernel, usize) {
        let kernel = wgsl!("stepper/samples").with(self.formulas.compiled());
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
    fn record(&self, program: &mut Program, time: &Kernel, buffer: &Vector) {
        for (kernel, threads) in self.kernels.iter().filter(|it| it.1 > 0) {
            program.list(kernel.clone().with(time.clone()), *threads);
        }
        self.products.record(program, buffer, None);
    }
}

/// A product from a run of slots into the nine from `first` on.
fn into_element(matrix: Stored, inputs: Slots, first: u32) -> Job {
    let results = (first..first + SITES as u32).map(|slot| (slot, 0..0)).collect();
    Job { matrix, inputs: singly(inputs).collect(), results }
}
