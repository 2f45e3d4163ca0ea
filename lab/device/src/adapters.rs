//! Finds the adapters that wgpu can open.

use fp64_lab_kernel::Stage;
use serde::{Deserialize, Serialize};

/// A wgpu back end, with the shader compiler where there is a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Api {
    /// Vulkan.
    Vulkan,
    /// OpenGL or OpenGL ES.
    Gl,
    /// Metal.
    Metal,
    /// Direct3D 12 with FXC.
    Dx12Fxc,
    /// Direct3D 12 with DXC.
    Dx12Dxc,
}

/// An adapter, as it describes itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Adapter {
    /// The API that it was found through.
    pub api: Api,
    /// Its name.
    pub name: String,
    /// Its PCI vendor number.
    pub vendor: u32,
    /// The driver's name and version.
    pub driver: String,
    /// It runs on the CPU.
    pub software: bool,
    /// The stages that it has.
    pub stages: Vec<Stage>,
    /// It can draw to targets of 32-bit floats, which wgpu does not know of every GL.
    pub draws_floats: bool,
}

fn instance(api: Api) -> (wgpu::Instance, wgpu::Backends) {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    let backends = match api {
        Api::Vulkan => wgpu::Backends::VULKAN,
        Api::Gl => wgpu::Backends::GL,
        Api::Metal => wgpu::Backends::METAL,
        Api::Dx12Fxc | Api::Dx12Dxc => wgpu::Backends::DX12,
    };
    descriptor.backends = backends;
    // A debug build's default flags switch FXC's and DXC's optimisers off, which hides collapses.
    descriptor.flags = wgpu::InstanceFlags::empty();
    // The automatic choice falls back to FXC without saying so.
    descriptor.backend_options.dx12.shader_compiler = match api {
        Api::Dx12Dxc => wgpu::Dx12Compiler::default_dynamic_dxc(),
        _ => wgpu::Dx12Compiler::Fxc,
    };
    (wgpu::Instance::new(descriptor), backends)
}

/// On desktop GL below 4.3, wgpu trusts the compute extension, but naga writes neither compute
/// shaders nor the `binding` qualifiers that wgpu then relies on.
pub(crate) fn is_old_desktop_gl(adapter: &wgpu::Adapter) -> bool {
    let info = adapter.get_info();
    info.backend == wgpu::Backend::Gl && info.driver_info.as_str() < "4.3"
}

fn has_compute(adapter: &wgpu::Adapter) -> bool {
    let flags = adapter.get_downlevel_capabilities().flags;
    flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS) && !is_old_desktop_gl(adapter)
}

pub(crate) fn enumerate(api: Api) -> Vec<(Adapter, wgpu::Adapter)> {
    let (instance, backends) = instance(api);
    let describe = |handle: wgpu::Adapter| {
        let info = handle.get_info();
        let compute = has_compute(&handle).then_some(Stage::Compute);
        let floats = handle.get_texture_format_features(wgpu::TextureFormat::Rgba32Float);
        let adapter = Adapter {
            api,
            name: info.name,
            vendor: info.vendor,
            driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
            software: info.device_type == wgpu::DeviceType::Cpu,
            stages: compute.into_iter().chain([Stage::Fragment, Stage::Vertex]).collect(),
            draws_floats: floats.allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT),
        };
        (adapter, handle)
    };
    pollster::block_on(instance.enumerate_adapters(backends)).into_iter().map(describe).collect()
}

/// Several cards of one model under one driver are one adapter: they compile alike.
pub(crate) fn list(api: Api) -> Vec<Adapter> {
    let mut adapters: Vec<_> = enumerate(api).into_iter().map(|(adapter, _)| adapter).collect();
    adapters.sort_by(|a, b| (&a.name, &a.driver).cmp(&(&b.name, &b.driver)));
    adapters.dedup();
    adapters
}
