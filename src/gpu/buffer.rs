//! Typed device memory.

use super::Gpu;
use crate::error::{Error, Result};
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::mpsc;
use wgpu::BufferUsages as Usage;

/// Every buffer holds at least one `mat4x4f`, the largest element that kernels bind.
const GRAIN: u64 = 64;

/// WebGPU's default for where in a buffer a binding may start, in bytes.
pub(super) const ALIGNMENT: usize = 256;

/// WebGPU's default limit on a buffer that a kernel binds.
pub const MAX_BUFFER_BYTES: usize = 128 << 20;

/// An array on the device, of at most [`MAX_BUFFER_BYTES`]. Clones name the same memory.
#[derive(Clone, Debug)]
pub struct Buffer<T = f32> {
    pub(super) raw: wgpu::Buffer,
    /// Where it starts in `raw`, in bytes.
    offset: u64,
    length: usize,
    element: PhantomData<T>,
}

impl<T> Buffer<T> {
    /// The number of elements.
    pub fn length(&self) -> usize {
        self.length
    }

    /// Some of its elements, from a multiple of 256 bytes on. A kernel that writes one part of
    /// a buffer cannot only read another.
    #[must_use]
    pub fn part(&self, elements: Range<usize>) -> Self {
        let offset = self.offset + (elements.start * size_of::<T>()) as u64;
        Self { raw: self.raw.clone(), offset, length: elements.len(), element: PhantomData }
    }

    /// The same memory as elements of another type.
    pub fn cast<U>(&self) -> Buffer<U> {
        let (raw, length) = (self.raw.clone(), self.length * size_of::<T>() / size_of::<U>());
        Buffer { raw, offset: self.offset, length, element: PhantomData }
    }

    /// The bytes of `raw` that it has.
    pub(super) fn bytes(&self) -> Range<u64> {
        self.offset..self.offset + padded::<T>(self.length)
    }
}

fn padded<T>(length: usize) -> u64 {
    ((length * size_of::<T>()) as u64).max(1).next_multiple_of(GRAIN)
}

/// A failed allocation or copy is reported by the next download or run.
#[doc(hidden)]
impl Gpu {
    /// A buffer of zeros.
    pub fn zeros<T: Pod>(&self, length: usize) -> Buffer<T> {
        let raw = self.allocate(padded::<T>(length), Usage::STORAGE | Usage::COPY_SRC);
        Buffer { raw, offset: 0, length, element: PhantomData }
    }

    /// A buffer that holds `data`.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Buffer<T> {
        let buffer = self.zeros(data.len());
        self.write(&buffer, data);
        buffer
    }

    /// Overwrites the start of a buffer.
    pub fn write<T: Pod>(&self, buffer: &Buffer<T>, data: &[T]) {
        self.write_at(buffer, 0, data);
    }

    /// Overwrites a buffer from an element on.
    pub fn write_at<T: Pod>(&self, buffer: &Buffer<T>, first: usize, data: &[T]) {
        let offset = buffer.offset + (first * size_of::<T>()) as u64;
        self.queue.write_buffer(&buffer.raw, offset, bytemuck::cast_slice(data));
    }

    /// A buffer's contents.
    pub fn download<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        self.read_after(buffer, |copy| self.submit(vec![copy]))
    }

    /// A buffer's contents, once `submit` has sent the commands that copy them.
    pub(super) fn read_after<T: Pod>(
        &self,
        buffer: &Buffer<T>,
        submit: impl FnOnce(wgpu::CommandBuffer) -> Result<()>,
    ) -> Result<Vec<T>> {
        let staging = self.allocate(padded::<T>(buffer.length), Usage::MAP_READ);
        let mut commands = self.device.create_command_encoder(&Default::default());
        commands.copy_buffer_to_buffer(&buffer.raw, buffer.offset, &staging, 0, staging.size());
        let (mapping, mapped) = mpsc::channel::<()>();
        commands.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., |_| drop(mapping));
        submit(commands.finish()).and_then(|()| self.wait())?;
        // Another thread's wait may have taken the mapping on, and not be done with it yet.
        let _ = mapped.recv();
        let bytes = staging
            .get_mapped_range(..)
            .map_err(|cause| Error::DeviceLost(format!("a result could not be read: {cause}")))?;
        Ok(bytemuck::pod_collect_to_vec(&bytes[..buffer.length * size_of::<T>()]))
    }

    pub(super) fn allocate(&self, size: u64, usage: Usage) -> wgpu::Buffer {
        let usage = usage | Usage::COPY_DST;
        let layout = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&layout)
    }
}
