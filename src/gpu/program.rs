//! A sequence of kernels, recorded once and replayed.

use super::pipeline::Pipeline;
use super::{Buffer, Gpu, Kernel, wgsl};
use crate::{Progress, Result};
use std::cell::Cell;
use std::sync::Arc;
use std::time::Instant;

/// How long a submission should take. Windows resets a GPU that spends 2 s on one.
const SUBMISSION_SECONDS: f64 = 0.05;

const MAX_WORKGROUPS: usize = 65_535;

struct Dispatch {
    pipeline: Arc<Pipeline>,
    bindings: wgpu::BindGroup,
    workgroups: [u32; 3],
}

/// Kernels that run in order, each seeing what the earlier ones wrote.
pub struct Program<'gpu> {
    gpu: &'gpu Gpu,
    dispatches: Vec<Dispatch>,
    /// The dispatches in a submission, adjusted to their measured pace.
    batch: Cell<usize>,
    scratch: Option<Buffer>,
}

impl<'gpu> Program<'gpu> {
    /// An empty program.
    pub fn new(gpu: &'gpu Gpu) -> Self {
        Self { gpu, dispatches: Vec::new(), batch: Cell::new(16), scratch: None }
    }

    /// The device that it runs on.
    pub fn gpu(&self) -> &'gpu Gpu {
        self.gpu
    }

    /// At least `length` floats for one op's intermediate results. The next op reuses them.
    pub fn scratch(&mut self, length: usize) -> Buffer {
        self.scratch.take_if(|scratch| scratch.length() < length);
        self.scratch.get_or_insert_with(|| self.gpu.zeros(length)).clone()
    }

    /// Appends a kernel on at least this many threads along x, y and z.
    pub fn threads(&mut self, kernel: Kernel, threads: [usize; 3]) -> Result<()> {
        let size = Pipeline::of(self.gpu, &kernel)?.workgroup;
        self.workgroups(kernel, [0, 1, 2].map(|axis| threads[axis].div_ceil(size[axis] as usize)))
    }

    /// Appends a kernel on at least `count` threads, which `list_index` numbers.
    ///
    /// The workgroups are folded into rows, since one axis holds only 65,535.
    pub fn list(&mut self, kernel: Kernel, count: usize) -> Result<()> {
        let kernel = kernel.with(wgsl!("lib/list")).constant("LANES", self.gpu.tuning().lanes);
        let groups = count.div_ceil(self.gpu.tuning().lanes);
        let rows = groups.div_ceil(MAX_WORKGROUPS).max(1);
        let width = groups.div_ceil(rows);
        self.workgroups(kernel.set("list_width", width).set("list_length", count), [width, rows, 1])
    }

    /// Appends a kernel on this many workgroups along x, y and z.
    pub fn workgroups(&mut self, kernel: Kernel, workgroups: [usize; 3]) -> Result<()> {
        let pipeline = Pipeline::of(self.gpu, &kernel)?;
        let bindings = pipeline.bind(self.gpu, &kernel)?;
        let workgroups = workgroups.map(|count| u32::try_from(count).unwrap_or(u32::MAX));
        self.dispatches.push(Dispatch { pipeline, bindings, workgroups });
        Ok(())
    }

    /// Runs the program once, and waits for it.
    pub fn run(&self) -> Result<()> {
        self.repeat(1, Progress::SILENT)
    }

    /// Runs the program `times` over.
    pub fn repeat(&self, times: usize, progress: Progress) -> Result<()> {
        let total = self.dispatches.len() * times;
        let mut done = 0;
        while done < total {
            let count = self.batch.get().min(total - done);
            let start = Instant::now();
            self.submit(
                (done..done + count).map(|at| &self.dispatches[at % self.dispatches.len()]),
            )?;
            let affordable = count as f64 * SUBMISSION_SECONDS / start.elapsed().as_secs_f64();
            self.batch.set((affordable as usize).clamp(1, 2 * self.batch.get().min(2048)));
            done += count;
            progress.report(done as f64 / total as f64);
        }
        Ok(())
    }

    fn submit<'a>(&self, dispatches: impl Iterator<Item = &'a Dispatch>) -> Result<()> {
        let mut commands = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = commands.begin_compute_pass(&Default::default());
        for Dispatch { pipeline, bindings, workgroups: [x, y, z] } in dispatches {
            pass.set_pipeline(&pipeline.raw);
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(*x, *y, *z);
        }
        drop(pass);
        self.gpu.finish(commands)
    }
}
