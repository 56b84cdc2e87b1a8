//! Constant 4 x 4 blocks on the device.

use super::Gpu;
use crate::error::{Result, refuse};

/// WebGPU's default limit on a texture's side. A block fills four texels of a row.
const SIDE: usize = 8192;
const ROW_BLOCKS: usize = SIDE / 4;
/// Bounds the staging memory of an upload.
const UPLOAD_ROWS: usize = 512;

/// Up to 1 GiB of blocks, which kernels read through `shaders/lib/table.wgsl`.
///
/// It is a texture: that holds eight times more than a buffer, and lavapipe reads it twice as fast.
#[derive(Clone, Debug)]
pub struct Table {
    pub(super) view: wgpu::TextureView,
}

#[doc(hidden)]
impl Gpu {
    /// A table of blocks, each column after column.
    pub fn table(&self, blocks: &[[f32; 16]]) -> Result<Table> {
        let rows = blocks.len().div_ceil(ROW_BLOCKS).max(1);
        if rows > SIDE {
            refuse!("a table of matrices would pass WebGPU's limit of 1 GiB; use fewer cells");
        }
        let texture = self.texture(SIDE, rows);
        for (index, band) in blocks.chunks(UPLOAD_ROWS * ROW_BLOCKS).enumerate() {
            let mut band = band.to_vec();
            band.resize(band.len().next_multiple_of(ROW_BLOCKS), [0.0; 16]);
            let origin = wgpu::Origin3d { y: (index * UPLOAD_ROWS) as u32, ..Default::default() };
            self.queue.write_texture(
                wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
                bytemuck::cast_slice(&band),
                wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(16 * SIDE as u32),
                    ..Default::default()
                },
                extent(SIDE, band.len() / ROW_BLOCKS),
            );
            self.wait_for(self.submit(Vec::new())?)?;
        }
        Ok(Table { view: texture.create_view(&Default::default()) })
    }

    /// Zeros, four floats to a texel.
    pub(super) fn texture(&self, width: usize, rows: usize) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent(width, rows),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba32Float,
            usage: wgpu::TextureUsages::STORAGE_BINDING
                | wgpu::TextureUsages::COPY_SRC
                | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    }
}

pub(super) fn extent(width: usize, rows: usize) -> wgpu::Extent3d {
    wgpu::Extent3d { width: width as u32, height: rows as u32, depth_or_array_layers: 1 }
}
