//! Compiles a kernel, and binds its buffers and arguments by their names in the WGSL.

use super::buffer::ALIGNMENT;
use super::compose::{Composed, compose};
use super::{Gpu, Kernel, Scalar};
use crate::error::{Error, Result};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use rayon::prelude::*;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Where a variant is compiled once, however many threads ask for it.
pub(super) type Slot = Arc<OnceLock<Result<Arc<Pipeline>>>>;

pub(super) struct Pipeline {
    pub raw: wgpu::ComputePipeline,
    pub workgroup: [u32; 3],
    pub wgsl: String,
    arguments: Vec<(String, String)>,
    /// The name and binding of each buffer that the entry point uses.
    buffers: Vec<(String, u32)>,
}

impl Pipeline {
    /// The compiled form of each kernel. Those that the device does not have yet are compiled at once.
    pub fn of_all<'a>(
        gpu: &Gpu,
        kernels: impl Iterator<Item = &'a Kernel>,
    ) -> Result<Vec<Arc<Self>>> {
        let named = Vec::from_iter(kernels.map(|kernel| (kernel.variant(), kernel)));
        let slots: Vec<Slot> = {
            let mut all = gpu.pipelines();
            named.iter().map(|it| Arc::clone(all.entry(it.0.clone()).or_default())).collect()
        };
        let pending = named.iter().zip(&slots).filter(|(_, slot)| slot.get().is_none());
        let new =
            BTreeMap::from_iter(pending.map(|((variant, kernel), slot)| (variant, (kernel, slot))));
        // One at a time, since a few take far longer than the rest.
        Vec::from_iter(new).into_par_iter().with_max_len(1).for_each(
            |(variant, (kernel, slot))| {
                slot.get_or_init(|| {
                    let pipeline = Self::compile(gpu, kernel, variant).map_err(|cause| {
                        Error::Internal(format!("the kernel {variant} is wrong: {cause}"))
                    })?;
                    gpu.check().map(|()| Arc::new(pipeline))
                });
            },
        );
        slots.iter().map(|slot| slot.wait().clone()).collect()
    }

    fn compile(gpu: &Gpu, kernel: &Kernel, variant: &str) -> std::result::Result<Self, String> {
        let Composed { wgsl, arguments } = compose(kernel)?;
        let mut module =
            naga::front::wgsl::parse_str(&wgsl).map_err(|error| error.emit_to_string(&wgsl))?;
        Validator::new(ValidationFlags::all(), Capabilities::all())
            .validate(&module)
            .map_err(|error| error.emit_to_string(&wgsl))?;
        naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
        let workgroup = module.entry_points.first().ok_or("no entry point")?.workgroup_size;
        let variables = module.global_variables.iter().map(|(_, variable)| variable);
        let buffers = variables
            .filter_map(|it| Some((it.name.clone()?, it.binding.as_ref()?.binding)))
            .collect();
        let shader = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(variant),
            source: wgpu::ShaderSource::Naga(Cow::Owned(module)),
        });
        let raw = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(variant),
            layout: None,
            module: &shader,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                // Kernels write workgroup memory before they read it.
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        Ok(Self { raw, workgroup, wgsl, arguments, buffers })
    }

    /// Each kernel's bindings. Their arguments travel in one buffer.
    pub fn bind_all(gpu: &Gpu, kernels: &[(&Self, &Kernel)]) -> Result<Vec<wgpu::BindGroup>> {
        let (mut words, mut places) = (Vec::new(), Vec::new());
        for (pipeline, kernel) in kernels {
            let first = words.len() as u64;
            words.push([0; 4]);
            for (name, kind) in &pipeline.arguments {
                words.push(match (&**kind, kernel.arguments.get(&**name)) {
                    ("u32", Some(Scalar::Count(value))) => [*value; 4],
                    ("f32", Some(Scalar::Real(value))) => [value.to_bits(); 4],
                    _ => return Err(missing(kernel, name)),
                });
            }
            places.push(16 * first..16 * words.len() as u64);
            words.resize(words.len().next_multiple_of(ALIGNMENT / 16), [0; 4]);
        }
        let arguments = gpu.allocate(16 * words.len() as u64, wgpu::BufferUsages::UNIFORM);
        gpu.queue.write_buffer(&arguments, 0, bytemuck::cast_slice(&words));
        let bind = |((pipeline, kernel), place): (&(&Self, &Kernel), _)| {
            pipeline.bind(gpu, kernel, &(arguments.clone(), place))
        };
        kernels.iter().zip(places).map(bind).collect()
    }

    fn bind(
        &self,
        gpu: &Gpu,
        kernel: &Kernel,
        arguments: &(wgpu::Buffer, Range<u64>),
    ) -> Result<wgpu::BindGroup> {
        let mut entries = Vec::new();
        for &(ref name, binding) in &self.buffers {
            let buffer = if binding == 0 { Some(arguments) } else { kernel.buffers.get(&**name) };
            let resource = match (kernel.textures.get(&**name), buffer) {
                (Some(view), _) => wgpu::BindingResource::TextureView(view),
                (_, Some((buffer, bytes))) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer,
                    offset: bytes.start,
                    size: wgpu::BufferSize::new(bytes.end - bytes.start),
                }),
                _ => return Err(missing(kernel, name)),
            };
            entries.push(wgpu::BindGroupEntry { binding, resource });
        }
        let layout = &self.raw.get_bind_group_layout(0);
        let group = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        Ok(gpu.device.create_bind_group(&group))
    }
}

fn missing(kernel: &Kernel, name: &str) -> Error {
    Error::Internal(format!("{} lacks {name}", kernel.variant()))
}
