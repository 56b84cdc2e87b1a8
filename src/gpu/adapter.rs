//! Finding and choosing an adapter.

use crate::error::{Error, Result, refuse};
use serde::Serialize;
use std::fmt;

/// The kinds of adapter, the most preferred first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AdapterKind {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU that shares the processor's memory.
    Integrated,
    /// A virtual machine's GPU, or one that does not say.
    Other,
    /// A driver that runs on the processor, such as lavapipe or WARP.
    Software,
}

/// A GPU, or a software stand-in for one.
#[derive(Clone, Debug, Serialize)]
pub struct Adapter {
    /// The name that its driver reports.
    pub name: String,
    /// `vulkan`, `metal` or `dx12`.
    pub backend: String,
    /// What kind of hardware it is.
    pub kind: AdapterKind,
    /// The driver and its version.
    pub driver: String,
}

impl fmt::Display for Adapter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let kind = match self.kind {
            AdapterKind::Discrete => "discrete GPU",
            AdapterKind::Integrated => "integrated GPU",
            AdapterKind::Other => "GPU",
            AdapterKind::Software => "software adapter",
        };
        write!(out, "{} [{}, {kind}]", self.name, self.backend)
    }
}

/// The machine's adapters, the best first.
pub fn adapters() -> Vec<Adapter> {
    ranked().into_iter().map(|(adapter, _)| adapter).collect()
}

/// The best adapter whose description contains `name`, in any letter case.
pub(super) fn choose(name: Option<&str>) -> Result<(Adapter, wgpu::Adapter)> {
    let mut found = ranked();
    if found.is_empty() {
        return Err(Error::NoAdapter);
    }
    let wanted = name.unwrap_or_default();
    let known: Vec<String> = found.iter().map(|(adapter, _)| adapter.to_string()).collect();
    match known.iter().position(|text| text.to_lowercase().contains(&wanted.to_lowercase())) {
        Some(index) => Ok(found.swap_remove(index)),
        None => refuse!("no adapter is called \"{wanted}\"; choose from: {}", known.join("; ")),
    }
}

fn ranked() -> Vec<(Adapter, wgpu::Adapter)> {
    // Debug builds would otherwise look for validation layers; WGPU_VALIDATION=1 still does.
    let settings = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let instance = wgpu::Instance::new(settings.with_env());
    let handles = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    let mut found: Vec<_> = handles.into_iter().map(|handle| (describe(&handle), handle)).collect();
    found.sort_by_key(|(adapter, _)| adapter.kind);
    found
}

fn describe(handle: &wgpu::Adapter) -> Adapter {
    let info = handle.get_info();
    let kind = match info.device_type {
        wgpu::DeviceType::DiscreteGpu => AdapterKind::Discrete,
        wgpu::DeviceType::IntegratedGpu => AdapterKind::Integrated,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => AdapterKind::Other,
        wgpu::DeviceType::Cpu => AdapterKind::Software,
    };
    let driver = format!("{} {}", info.driver, info.driver_info).trim().into();
    Adapter { name: info.name, backend: info.backend.to_string(), kind, driver }
}
