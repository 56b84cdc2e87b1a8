//! Bringing a buffer's contents to the host.

use super::{Buffer, Gpu};
use crate::error::{Error, Result};
use bytemuck::Pod;
use std::marker::PhantomData;
use std::sync::mpsc;

/// A buffer's contents as they were when asked for, on their way to the host.
pub struct Readback<T> {
    gpu: Gpu,
    staging: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    mapped: mpsc::Receiver<()>,
    length: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Readback<T> {
    /// Waits for them, but not for what was submitted later.
    pub fn arrived(self) -> Result<Vec<T>> {
        self.gpu.wait_for(self.submission)?;
        // Another thread's wait may have taken the mapping on, and not be done with it yet.
        let _ = self.mapped.recv();
        let bytes = self
            .staging
            .get_mapped_range(..)
            .map_err(|cause| Error::DeviceLost(format!("a result could not be read: {cause}")))?;
        Ok(bytemuck::pod_collect_to_vec(&bytes[..self.length * size_of::<T>()]))
    }
}

#[doc(hidden)]
impl Gpu {
    /// A buffer's contents.
    pub fn download<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        self.read_back(buffer)?.arrived()
    }

    /// The same without waiting for them.
    pub fn read_back<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Readback<T>> {
        self.read_back_through(buffer, |copy| self.submit(vec![copy]))
    }

    /// The same, where `submit` sends the commands that copy them.
    pub(super) fn read_back_through<T: Pod>(
        &self,
        buffer: &Buffer<T>,
        submit: impl FnOnce(wgpu::CommandBuffer) -> Result<wgpu::SubmissionIndex>,
    ) -> Result<Readback<T>> {
        let bytes = buffer.bytes();
        let staging = self.allocate(bytes.end - bytes.start, wgpu::BufferUsages::MAP_READ);
        let mut commands = self.device.create_command_encoder(&Default::default());
        commands.copy_buffer_to_buffer(&buffer.raw, bytes.start, &staging, 0, staging.size());
        let (mapping, mapped) = mpsc::channel();
        commands.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., |_| drop(mapping));
        let (submission, length) = (submit(commands.finish())?, buffer.length());
        Ok(Readback {
            gpu: self.clone(),
            staging,
            submission,
            mapped,
            length,
            element: PhantomData,
        })
    }
}
