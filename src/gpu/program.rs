//! A sequence of kernels, recorded once and replayed.

use super::pipeline::Pipeline;
use super::{Buffer, Gpu, Kernel};
use crate::{Progress, Result};
use bytemuck::Pod;
use rayon::prelude::*;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

/// How long a submission should take. Windows resets a GPU that spends 2 s on one.
const SUBMISSION_SECONDS: f64 = 0.05;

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
        self.submit(1, Progress::SILENT, None)
    }

    /// Runs it once, and gives a buffer's contents after that. It saves a download's submission.
    pub fn fetch<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        self.gpu.read_after(buffer, |copy| self.submit(1, Progress::SILENT, Some(copy)))
    }

    /// Runs the program `times` over, and waits for it.
    pub fn repeat(&self, times: usize, progress: Progress) -> Result<()> {
        self.submit(times, progress, None)?;
        self.gpu.wait()?;
        progress.report(1.0);
        Ok(())
    }

    fn compile(&self) -> Result<()> {
        let recorded = self.recorded.take();
        if recorded.is_empty() {
            return Ok(());
        }
        let pipelines = Pipeline::of_all(self.gpu, recorded.iter().map(|it| &it.0))?;
        let kernels = pipelines.iter().zip(&recorded).map(|(pipeline, it)| (&**pipeline, &it.0));
        let bindings = Pipeline::bind_all(self.gpu, &Vec::from_iter(kernels))?;
        for (((_, extent), pipeline), bindings) in recorded.into_iter().zip(pipelines).zip(bindings)
        {
            let workgroups = [0, 1, 2].map(|axis| match extent {
                Extent::Threads(threads) => {
                    threads[axis].div_ceil(pipeline.workgroup[axis] as usize)
                }
                Extent::Workgroups(workgroups) => workgroups[axis],
            });
            let workgroups = workgroups.map(|count| u32::try_from(count).unwrap_or(u32::MAX));
            self.dispatches.borrow_mut().push(Dispatch { pipeline, bindings, workgroups });
        }
        Ok(())
    }

    /// Each submission is encoded while the one before it runs. The last is left running, and
    /// ends with `ending`.
    fn submit(
        &self,
        times: usize,
        progress: Progress,
        mut ending: Option<wgpu::CommandBuffer>,
    ) -> Result<()> {
        self.compile()?;
        let total = self.dispatches.borrow().len() * times;
        let (mut done, mut running) = (0, None::<(Instant, usize)>);
        while done < total || ending.is_some() {
            let count = self.batch.get().min(total - done);
            let mut commands = self.encode(done..done + count);
            commands.extend(ending.take_if(|_| done + count == total));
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

    /// In pieces side by side, so that the host keeps up with a GPU's many short dispatches.
    fn encode(&self, steps: Range<usize>) -> Vec<wgpu::CommandBuffer> {
        let (device, dispatches) = (&self.gpu.device, &self.dispatches.borrow()[..]);
        let worthwhile = steps.len() / self.gpu.tuning().encoded_dispatches;
        let pieces = worthwhile.clamp(1, rayon::current_num_threads());
        let piece = |index: usize| {
            let [first, end] = [index, index + 1].map(|it| steps.start + it * steps.len() / pieces);
            let mut commands = device.create_command_encoder(&Default::default());
            let mut pass = commands.begin_compute_pass(&Default::default());
            for dispatch in (first..end).map(|at| &dispatches[at % dispatches.len()]) {
                let [x, y, z] = dispatch.workgroups;
                pass.set_pipeline(&dispatch.pipeline.raw);
                pass.set_bind_group(0, &dispatch.bindings, &[]);
                pass.dispatch_workgroups(x, y, z);
            }
            drop(pass);
            commands.finish()
        };
        (0..pieces).into_par_iter().map(piece).collect()
    }
}
