//! Typed device memory.

use super::Gpu;
use crate::error::{Error, Result};
use bytemuck::Pod;
use std::marker::PhantomData;
use wgpu::BufferUsages as Usage;

/// Every buffer holds at least one `mat4x4f`, the largest element that kernels bind.
const GRAIN: u64 = 64;

/// WebGPU's default limit on a buffer that a kernel binds.
pub const MAX_BUFFER_BYTES: usize = 128 << 20;

/// An array on the device, of at most [`MAX_BUFFER_BYTES`]. Clones name the same memory.
#[derive(Clone, Debug)]
pub struct Buffer<T = f32> {
    pub(super) raw: wgpu::Buffer,
    length: usize,
    element: PhantomData<T>,
}

impl<T> Buffer<T> {
    /// The number of elements.
    pub fn length(&self) -> usize {
        self.length
    }
}

/// A failed allocation or copy is reported by the next download or run.
#[doc(hidden)]
impl Gpu {
    /// A buffer of zeros.
    pub fn zeros<T: Pod>(&self, length: usize) -> Buffer<T> {
        let bytes = ((length * size_of::<T>()) as u64).max(1).next_multiple_of(GRAIN);
        let raw = self.allocate(bytes, Usage::STORAGE | Usage::COPY_SRC);
        Buffer { raw, length, element: PhantomData }
    }

    /// A buffer that holds `data`.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Buffer<T> {
        let buffer = self.zeros(data.len());
        self.write(&buffer, data);
        buffer
    }

    /// Overwrites the start of a buffer.
    pub fn write<T: Pod>(&self, buffer: &Buffer<T>, data: &[T]) {
        self.queue.write_buffer(&buffer.raw, 0, bytemuck::cast_slice(data));
    }

    /// A buffer's contents.
    pub fn download<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        self.download_first(buffer, buffer.length)
    }

    /// A buffer's first `length` elements.
    pub fn download_first<T: Pod>(&self, buffer: &Buffer<T>, length: usize) -> Result<Vec<T>> {
        let bytes = length * size_of::<T>();
        let staging = self.allocate((bytes as u64).max(1).next_multiple_of(GRAIN), Usage::MAP_READ);
        let mut commands = self.device.create_command_encoder(&Default::default());
        commands.copy_buffer_to_buffer(&buffer.raw, 0, &staging, 0, staging.size());
        commands.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., |_| ());
        self.finish(commands)?;
        let mapped = staging
            .get_mapped_range(..)
            .map_err(|cause| Error::DeviceLost(format!("a result could not be read: {cause}")))?;
        Ok(bytemuck::pod_collect_to_vec(&mapped[..bytes]))
    }

    pub(super) fn allocate(&self, size: u64, usage: Usage) -> wgpu::Buffer {
        let usage = usage | Usage::COPY_DST;
        let layout = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&layout)
    }
}
