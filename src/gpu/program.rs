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
use wgpu::{CommandBuffer, SubmissionIndex};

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
    /// The commands of whole runs that are yet to come.
    prepared: RefCell<Vec<Vec<CommandBuffer>>>,
    scratch: Option<Buffer>,
}

impl<'gpu> Program<'gpu> {
    /// An empty program.
    pub fn new(gpu: &'gpu Gpu) -> Self {
        let (recorded, dispatches, prepared) = Default::default();
        Self { gpu, recorded, dispatches, batch: Cell::new(16), prepared, scratch: None }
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
        self.compile()?;
        if self.dispatches.borrow().is_empty() {
            return Ok(());
        }
        self.submit(1, Progress::SILENT, None).map(drop)
    }

    /// Encodes its next few runs side by side, so that they can be started in quick succession.
    pub fn prepare(&self, runs: usize) -> Result<()> {
        self.compile()?;
        let (gpu, dispatches) = (self.gpu, &self.dispatches.borrow()[..]);
        if dispatches.len() <= self.batch.get() {
            let run = |_| encode(gpu, dispatches, 0..dispatches.len());
            self.prepared.replace((0..runs).into_par_iter().map(run).collect());
        }
        Ok(())
    }

    /// Runs it once, and gives a buffer's contents after that. It saves a download's submission.
    pub fn fetch<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let submit = |copy| self.submit(1, Progress::SILENT, Some(copy));
        self.gpu.read_back_through(buffer, submit)?.arrived()
    }

    /// Runs the program `times` over, and waits for it.
    pub fn repeat(&self, times: usize, progress: Progress) -> Result<()> {
        self.gpu.wait_for(self.submit(times, progress, None)?)?;
        progress.report(1.0);
        Ok(())
    }

    fn compile(&self) -> Result<()> {
        let recorded = self.recorded.take();
        if recorded.is_empty() {
            return Ok(());
        }
        self.prepared.take();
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
        mut ending: Option<CommandBuffer>,
    ) -> Result<SubmissionIndex> {
        self.compile()?;
        let dispatches = &self.dispatches.borrow()[..];
        let (total, mut done) = (dispatches.len() * times, 0);
        let mut running = None::<(SubmissionIndex, Instant, usize)>;
        loop {
            let count = self.batch.get().min(total - done);
            let prepared = self.prepared.borrow_mut().pop_if(|_| times == 1 && count == total);
            let mut commands =
                prepared.unwrap_or_else(|| encode(self.gpu, dispatches, done..done + count));
            commands.extend(ending.take_if(|_| done + count == total));
            if let Some((submission, start, count)) = running {
                self.gpu.wait_for(submission)?;
                let affordable = count as f64 * SUBMISSION_SECONDS / start.elapsed().as_secs_f64();
                self.batch.set((affordable as usize).clamp(1, 2 * self.batch.get().min(2048)));
                progress.report(done as f64 / total as f64);
            }
            let submission = self.gpu.submit(commands)?;
            done += count;
            if done == total {
                return Ok(submission);
            }
            running = Some((submission, Instant::now(), count));
        }
    }
}

/// In pieces side by side, so that the host keeps up with a GPU's many short dispatches.
fn encode(gpu: &Gpu, dispatches: &[Dispatch], steps: Range<usize>) -> Vec<CommandBuffer> {
    let worthwhile = steps.len() / gpu.tuning().encoded_dispatches;
    let pieces = worthwhile.clamp(1, rayon::current_num_threads());
    let piece = |index: usize| {
        let [first, end] = [index, index + 1].map(|it| steps.start + it * steps.len() / pieces);
        let mut commands = gpu.device.create_command_encoder(&Default::default());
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
