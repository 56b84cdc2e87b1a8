//! An open device, and what became of the work sent to it.

use super::pipeline::Slot;
use super::{Adapter, AdapterKind, Tuning, adapter, affinity};
use crate::error::{Error, Result};
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use wgpu::SubmissionIndex;

/// What one kernel needs if its tensors are textures: as many as the buffers that it may have.
const MOST_TEXTURES: u32 = 8;

/// An open adapter. Open it once and use it for many fits: it keeps its compiled kernels.
///
/// Clones share the device. After [`Error::DeviceLost`] or [`Error::OutOfMemory`], open a new one.
#[derive(Clone)]
pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    adapter: Adapter,
    tuning: Tuning,
    pipelines: Arc<Mutex<HashMap<String, Slot>>>,
    /// wgpu reports failures through callbacks. The first one is the cause of the rest.
    fault: Arc<OnceLock<Error>>,
}

impl Gpu {
    /// Opens the best adapter.
    pub fn new() -> Result<Self> {
        Self::open(None)
    }

    /// Opens the best adapter whose name, back end or kind contains `name`.
    pub fn open(name: Option<&str>) -> Result<Self> {
        let gpu = affinity::marking_threads(|| Self::request(name))?;
        if gpu.adapter.kind == AdapterKind::Software {
            affinity::spread_driver_threads();
        }
        Ok(gpu)
    }

    fn request(name: Option<&str>) -> Result<Self> {
        let (adapter, handle) = adapter::choose(name)?;
        let info = handle.get_info();
        let subgroups = adapter.kind == AdapterKind::Software
            && handle.features().contains(wgpu::Features::SUBGROUP)
            && info.subgroup_min_size >= 8;
        let mut required_features = wgpu::Features::empty();
        required_features.set(wgpu::Features::SUBGROUP, subgroups);
        let mut required_limits = wgpu::Limits::default();
        let textures = adapter.kind == AdapterKind::Software
            && handle.limits().max_storage_textures_per_shader_stage >= MOST_TEXTURES
            && can_change_textures(&handle);
        if textures {
            required_features |= wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
            required_limits.max_storage_textures_per_shader_stage = MOST_TEXTURES;
        }
        let request = wgpu::DeviceDescriptor {
            required_features,
            required_limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(handle.request_device(&request))
            .map_err(|cause| Error::DeviceLost(format!("{adapter} would not open: {cause}")))?;
        let fault = watch(&device);
        let tuning = Tuning::suited_to(adapter.kind, subgroups, textures);
        Ok(Self { device, queue, adapter, tuning, pipelines: Arc::default(), fault })
    }

    /// The adapter in use.
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// How work is cut up.
    #[doc(hidden)]
    pub fn tuning(&self) -> Tuning {
        self.tuning
    }

    /// The same device with work cut up differently.
    #[doc(hidden)]
    pub fn tuned(&self, tuning: Tuning) -> Self {
        Self { tuning, ..self.clone() }
    }

    /// The WGSL of every kernel compiled so far, by its variant's name.
    #[doc(hidden)]
    pub fn compiled_sources(&self) -> Vec<(String, String)> {
        let source = |(name, slot): (&String, &Slot)| {
            Some((name.clone(), slot.get()?.as_ref().ok()?.wgsl.clone()))
        };
        self.pipelines().iter().filter_map(source).collect()
    }

    /// Gives the device up. All later work on it ends in [`Error::DeviceLost`].
    pub fn close(&self) {
        self.device.destroy();
        self.fault.get_or_init(|| Error::DeviceLost("it was closed".into()));
    }

    pub(super) fn pipelines(&self) -> MutexGuard<'_, HashMap<String, Slot>> {
        self.pipelines.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn check(&self) -> Result<()> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }

    pub(super) fn submit(&self, commands: Vec<wgpu::CommandBuffer>) -> Result<SubmissionIndex> {
        self.check()?;
        let submission = self.queue.submit(commands);
        self.check()?;
        submission.ok_or_else(|| Error::DeviceLost("it took no more work".into()))
    }

    /// Waits for a submission, and so for all before it.
    pub(super) fn wait_for(&self, submission: SubmissionIndex) -> Result<()> {
        self.check()?;
        let until = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        // wgpu panics when the device is lost during a wait.
        let wait = AssertUnwindSafe(|| self.device.poll(until));
        if !matches!(catch_unwind(wait), Ok(Ok(_))) {
            self.fault.get_or_init(|| Error::DeviceLost("it stopped answering".into()));
        }
        self.check()
    }
}

/// Whether one kernel may both read and write a texture of vectors.
fn can_change_textures(adapter: &wgpu::Adapter) -> bool {
    let format = adapter.get_texture_format_features(wgpu::TextureFormat::Rgba32Float);
    adapter.features().contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
        && format.flags.contains(wgpu::TextureFormatFeatureFlags::STORAGE_READ_WRITE)
}

fn watch(device: &wgpu::Device) -> Arc<OnceLock<Error>> {
    let fault = Arc::new(OnceLock::new());
    let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
    device.on_uncaptured_error(Arc::new(move |error| {
        on_error.get_or_init(|| explain(error));
    }));
    device.set_device_lost_callback(move |_, cause| {
        on_loss.get_or_init(|| Error::DeviceLost(cause));
    });
    fault
}

fn explain(error: wgpu::Error) -> Error {
    match error {
        wgpu::Error::OutOfMemory { .. } => Error::OutOfMemory,
        other => Error::Internal(format!("the GPU refused a command: {other}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exhausted_memory_is_explained_with_its_remedy() {
        let error = explain(wgpu::Error::OutOfMemory { source: Box::new(std::fmt::Error) });
        assert!(error.to_string().contains("ran out of memory. Close other programs"));
    }
}
