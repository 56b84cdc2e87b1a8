//! A sequence of kernels, recorded once and replayed.

use super::pipeline::Pipeline;
use super::{Buffer, Gpu, Kernel, wgsl};
use crate::{Progress, Result};
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

/// How long a submission should take. Windows resets a GPU that spends 2 s on one.
const SUBMISSION_SECONDS: f64 = 0.05;

const MAX_WORKGROUPS: usize = 65_535;

/// How much a kernel is run on, along x, y and z.
enum Extent {
    Threads([usize; 3]),
    Workgroups([usize; 3]),
}

struct Dispatch {
    pipeline: Arc<Pipeline>,
    bindings: wgpu::BindGroup,
    workgroups: [u32; 3],
}

/// Kernels that run in order, each seeing what the earlier ones wrote.
pub struct Program<'gpu> {
    gpu: &'gpu Gpu,
    /// Kernels wait here for the next run, so that they are compiled side by side.
    recorded: RefCell<Vec<(Kernel, Extent)>>,
    dispatches: RefCell<Vec<Dispatch>>,
    /// The dispatches in a submission, adjusted to their measured pace.
    batch: Cell<usize>,
    scratch: Option<Buffer>,
}

impl<'gpu> Program<'gpu> {
    /// An empty program.
    pub fn new(gpu: &'gpu Gpu) -> Self {
        let (recorded, dispatches) = Default::default();
        Self { gpu, recorded, dispatches, batch: Cell::new(16), scratch: None }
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
    pub fn threads(&mut self, kernel: Kernel, threads: [usize; 3]) {
        self.recorded.get_mut().push((kernel, Extent::Threads(threads)));
    }

    /// Appends a kernel on at least `count` threads, which `list_index` numbers.
    ///
    /// The workgroups are folded into rows, since one axis holds only 65,535.
    pub fn list(&mut self, kernel: Kernel, count: usize) {
        let kernel = kernel.with(wgsl!("lib/list")).constant("LANES", self.gpu.tuning().lanes);
        let groups = count.div_ceil(self.gpu.tuning().lanes);
        let rows = groups.div_ceil(MAX_WORKGROUPS).max(1);
        let width = groups.div_ceil(rows);
        self.workgroups(
            kernel.set("list_width", width).set("list_length", count),
            [width, rows, 1],
        );
    }

    /// Appends a kernel on this many workgroups along x, y and z.
    pub fn workgroups(&mut self, kernel: Kernel, workgroups: [usize; 3]) {
        self.recorded.get_mut().push((kernel, Extent::Workgroups(workgroups)));
    }

    /// Runs the program once, and waits for it.
    pub fn run(&self) -> Result<()> {
        self.repeat(1, Progress::SILENT)
    }

    /// Runs it once without waiting for its end. Whatever is done next on the device comes after it.
    pub fn start(&self) -> Result<()> {
        self.submit(1, Progress::SILENT)
    }

    /// Runs the program `times` over, and waits for it.
    pub fn repeat(&self, times: usize, progress: Progress) -> Result<()> {
        self.submit(times, progress)?;
        self.gpu.wait()?;
        progress.report(1.0);
        Ok(())
    }

    fn compile(&self) -> Result<()> {
        let recorded = self.recorded.take();
        let pipelines = Pipeline::of_all(self.gpu, recorded.iter().map(|it| &it.0))?;
        for ((kernel, extent), pipeline) in recorded.into_iter().zip(pipelines) {
            let workgroups = [0, 1, 2].map(|axis| match extent {
                Extent::Threads(threads) => {
                    threads[axis].div_ceil(pipeline.workgroup[axis] as usize)
                }
                Extent::Workgroups(workgroups) => workgroups[axis],
            });
            let workgroups = workgroups.map(|count| u32::try_from(count).unwrap_or(u32::MAX));
            let bindings = pipeline.bind(self.gpu, &kernel)?;
            self.dispatches.borrow_mut().push(Dispatch { pipeline, bindings, workgroups });
        }
        Ok(())
    }

    /// Each submission is encoded while the one before it runs. The last is left running.
    fn submit(&self, times: usize, progress: Progress) -> Result<()> {
        self.compile()?;
        let total = self.dispatches.borrow().len() * times;
        let (mut done, mut running) = (0, None::<(Instant, usize)>);
        while done < total {
            let count = self.batch.get().min(total - done);
            let commands = self.encode(done..done + count);
            if let Some((start, count)) = running {
                self.gpu.wait()?;
                let affordable = count as f64 * SUBMISSION_SECONDS / start.elapsed().as_secs_f64();
                self.batch.set((affordable as usize).clamp(1, 2 * self.batch.get().min(2048)));
                progress.report(done as f64 / total as f64);
            }
            self.gpu.submit(commands)?;
            (done, running) = (done + count, Some((Instant::now(), count)));
        }
        Ok(())
    }

    fn encode(&self, steps: Range<usize>) -> wgpu::CommandBuffer {
        let mut commands = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = commands.begin_compute_pass(&Default::default());
        let dispatches = self.dispatches.borrow();
        for dispatch in steps.map(|at| &dispatches[at % dispatches.len()]) {
            let [x, y, z] = dispatch.workgroups;
            pass.set_pipeline(&dispatch.pipeline.raw);
            pass.set_bind_group(0, &dispatch.bindings, &[]);
            pass.dispatch_workgroups(x, y, z);
        }
        drop(pass);
        commands.finish()
    }
}
