//! Vectors that are read often.

use super::{Buffer, Gpu, Kernel};
use std::ops::Range;

/// The texels in a row. `shaders/lib/tensor/` counts on it.
pub(super) const WIDTH: usize = 2048;

/// An array of vectors. A kernel may have it under one name only, if it writes. Clones name the same memory.
///
/// On a software adapter it is a texture, which lavapipe reads several times as fast as a buffer.
#[derive(Clone, Debug)]
pub struct Tensor {
    pub(super) memory: Memory,
    pub(super) vectors: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Memory {
    Buffer(Buffer<[f32; 4]>),
    Texture(wgpu::TextureView),
}

impl Tensor {
    /// The number of vectors.
    pub fn length(&self) -> usize {
        self.vectors.len()
    }

    /// Some of them.
    #[must_use]
    pub fn part(&self, vectors: Range<usize>) -> Self {
        let first = self.vectors.start;
        Self { memory: self.memory.clone(), vectors: first + vectors.start..first + vectors.end }
    }
}

impl<T> From<&Buffer<T>> for Tensor {
    fn from(buffer: &Buffer<T>) -> Self {
        let buffer = buffer.cast();
        Self { vectors: 0..buffer.length(), memory: Memory::Buffer(buffer) }
    }
}

impl From<&Self> for Tensor {
    fn from(tensor: &Self) -> Self {
        tensor.clone()
    }
}

#[doc(hidden)]
impl Gpu {
    /// A tensor of zeros, no larger than a buffer may be.
    pub fn tensor(&self, length: usize) -> Tensor {
        if !self.tuning().tensors_are_textures {
            return Tensor::from(&self.zeros::<[f32; 4]>(length));
        }
        // Lavapipe would compile a kernel again for a height that is a power of two.
        let rows = length.div_ceil(WIDTH).max(2) | 1;
        let view = self.texture(WIDTH, rows).create_view(&Default::default());
        Tensor { memory: Memory::Texture(view), vectors: 0..length }
    }
}

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../../shaders/lib/tensor/", $name, ".wgsl"))
    };
}

/// The functions of one way of access: for any tensor, for a buffer, and for a texture.
type Functions = [&'static str; 3];

const READING: Functions =
    [template!("reading"), template!("from_buffer"), template!("from_texture")];
const WRITING: Functions = [template!("writing"), template!("to_buffer"), template!("to_texture")];
const ADDING: Functions = [template!("writing"), template!("onto_buffer"), ""];

impl Kernel {
    /// Defines `NAME_at(index)`, which reads a vector, and `NAME_block(index)`, which reads four.
    pub fn reads(self, name: &'static str, tensor: impl Into<Tensor>) -> Self {
        self.accessing(name, tensor.into(), "read", &[READING])
    }

    /// Defines `put_NAME(index, vector)` and `put_NAME_block(index, block)`.
    pub fn writes(self, name: &'static str, tensor: impl Into<Tensor>) -> Self {
        self.accessing(name, tensor.into(), "write", &[WRITING])
    }

    /// Defines what both [`Self::reads`] and [`Self::writes`] do.
    pub fn changes(self, name: &'static str, tensor: impl Into<Tensor>) -> Self {
        self.accessing(name, tensor.into(), "read_write", &[READING, WRITING])
    }

    /// Defines what [`Self::writes`] does, but to add to a buffer.
    pub fn adds_to(self, name: &'static str, buffer: &Buffer<[f32; 4]>) -> Self {
        self.accessing(name, buffer.into(), "read_write", &[ADDING])
    }

    fn accessing(
        mut self,
        name: &'static str,
        tensor: Tensor,
        mode: &str,
        ways: &[Functions],
    ) -> Self {
        self.arguments.insert(format!("{name}_start").into(), tensor.vectors.start.into());
        let mut text = String::from("var<uniform> NAME_start: u32;\n");
        let kernel = match &tensor.memory {
            Memory::Buffer(buffer) => {
                // WGSL has no buffers that are only written.
                let mode = if mode == "read" { mode } else { "read_write" };
                text += &format!("var<storage, {mode}> NAME: array<vec4f>;\n");
                text.extend(ways.iter().flat_map(|&[any, buffer, _]| [any, buffer]));
                self.bind(name, buffer)
            }
            Memory::Texture(view) => {
                text += &format!("var NAME: texture_storage_2d<rgba32float, {mode}>;\n");
                text.extend(ways.iter().flat_map(|&[any, _, texture]| [any, texture]));
                self.bind_texture(name, view)
            }
        };
        kernel.with(Self::generated(name, text.replace("NAME", name)))
    }
}
