//! Typed device memory.

use super::Gpu;
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ops::Range;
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

    /// Some of its elements. A kernel can bind them if they start at a multiple of 256 bytes, and
    /// one that writes a part of a buffer cannot only read another.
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
        self.queue.write_buffer(&buffer.raw, buffer.offset, bytemuck::cast_slice(data));
    }

    pub(super) fn allocate(&self, size: u64, usage: Usage) -> wgpu::Buffer {
        let usage = usage | Usage::COPY_DST;
        let layout = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&layout)
    }
}
