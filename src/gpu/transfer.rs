//! Filling tensors, and reading them back.

use super::table::extent;
use super::tensor::{Memory, WIDTH};
use super::{Buffer, Gpu, Program, Tensor};
use crate::error::Result;
use bytemuck::Pod;
use wgpu::{CommandEncoder, Extent3d, TexelCopyBufferInfo, TexelCopyTextureInfo};

type Vector = [f32; 4];

#[doc(hidden)]
impl Gpu {
    /// A tensor that starts as the buffer is now. The two may share their memory.
    pub fn tensor_from<T>(&self, buffer: &Buffer<T>) -> Tensor {
        if !self.tuning().tensors_are_textures {
            return buffer.into();
        }
        let vectors = buffer.cast::<Vector>();
        let tensor = self.tensor(vectors.length());
        self.by_rows(&vectors, &tensor, CommandEncoder::copy_buffer_to_texture);
        tensor
    }

    /// A tensor that holds `data`.
    pub fn upload_tensor<T: Pod>(&self, data: &[T]) -> Tensor {
        self.tensor_from(&self.upload(data))
    }

    /// Overwrites the start of a tensor.
    pub fn write_tensor(&self, tensor: &Tensor, vectors: &[Vector]) {
        match &tensor.memory {
            Memory::Buffer(buffer) => self.write(&buffer.part(tensor.vectors.clone()), vectors),
            Memory::Texture(_) => {
                self.by_rows(&self.upload(vectors), tensor, CommandEncoder::copy_buffer_to_texture);
            }
        }
    }

    /// A tensor's contents.
    pub fn download_tensor(&self, tensor: &Tensor) -> Result<Vec<Vector>> {
        Program::new(self).fetch_tensor(tensor)
    }

    /// Submits a copy between each row of a texture and its vectors in the buffer.
    fn by_rows(
        &self,
        buffer: &Buffer<Vector>,
        tensor: &Tensor,
        copy: fn(&mut CommandEncoder, TexelCopyBufferInfo, TexelCopyTextureInfo, Extent3d),
    ) {
        let Memory::Texture(view) = &tensor.memory else { return };
        let mut commands = self.device.create_command_encoder(&Default::default());
        let mut done = 0;
        while done < buffer.length() {
            let at = tensor.vectors.start + done;
            let count = (WIDTH - at % WIDTH).min(buffer.length() - done);
            let offset = buffer.part(done..done + count).bytes().start;
            let layout = wgpu::TexelCopyBufferLayout { offset, ..Default::default() };
            let origin = wgpu::Origin3d { x: (at % WIDTH) as u32, y: (at / WIDTH) as u32, z: 0 };
            copy(
                &mut commands,
                TexelCopyBufferInfo { buffer: &buffer.raw, layout },
                TexelCopyTextureInfo { origin, ..view.texture().as_image_copy() },
                extent(count, 1),
            );
            done += count;
        }
        // A failure is reported by the next download or run.
        let _ = self.submit(vec![commands.finish()]);
    }
}

impl Program<'_> {
    /// Runs it once, and gives a tensor's contents after that.
    pub fn fetch_tensor(&self, tensor: &Tensor) -> Result<Vec<Vector>> {
        if let Memory::Buffer(buffer) = &tensor.memory {
            let mut all = self.fetch(&buffer.part(0..tensor.vectors.end))?;
            all.drain(..tensor.vectors.start);
            return Ok(all);
        }
        self.start()?;
        let copy = self.gpu().zeros(tensor.length());
        self.gpu().by_rows(&copy, tensor, |commands, buffer, texture, size| {
            commands.copy_texture_to_buffer(texture, buffer, size);
        });
        self.gpu().download(&copy)
    }
}
