//! Finds the adapters that give statistics, and opens them.

#![expect(unsafe_code, reason = "calls Vulkan's C interface")]

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString, FromBytesUntilNulError};

use ash::khr::pipeline_executable_properties as executables;
use ash::{ext, vk};
use fp64_lab_kernel::{Fault, Stage};
use rspirv::spirv::Capability;

use crate::interface::Interface;
use crate::pipeline::Gpu;
use crate::{Adapter, Executable};

/// The extensions of SPIR-V that naga and glslang write, and that Vulkan 1.3 has taken in.
const CORE_EXTENSIONS: [&str; 9] = [
    "SPV_EXT_demote_to_helper_invocation",
    "SPV_EXT_descriptor_indexing",
    "SPV_KHR_16bit_storage",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_multiview",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_shader_draw_parameters",
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_vulkan_memory_model",
];

/// The extensions of Vulkan that are turned on, each with any extension of SPIR-V that it allows.
const EXTENSIONS: [(&CStr, Option<&str>); 4] = [
    (executables::NAME, None),
    // wgpu leaves the checks of bounds to a driver that has this, and they are part of the cost.
    (ext::robustness2::NAME, None),
    (ext::shader_atomic_float::NAME, Some("SPV_EXT_shader_atomic_float_add")),
    (ext::shader_image_atomic_int64::NAME, Some("SPV_EXT_shader_image_int64")),
];

/// Vulkan, loaded. It is never unloaded, since a worker keeps it until the process ends.
pub struct Session {
    _library: ash::Entry,
    instance: ash::Instance,
    /// Cards of one model under one driver compile alike, so they are one adapter.
    adapters: BTreeMap<Adapter, vk::PhysicalDevice>,
    opened: BTreeMap<Adapter, Gpu>,
}

impl Session {
    /// Loads Vulkan and its drivers.
    pub fn open() -> Result<Self, Fault> {
        let cannot = |why: String| Fault::Unsupported(format!("Vulkan does not start: {why}"));
        // SAFETY: this is the system's loader, and the session keeps it for as long as it is used.
        let library = unsafe { ash::Entry::load() }.map_err(|why| cannot(why.to_string()))?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: `info` borrows all that it points to.
        let instance = unsafe { library.create_instance(&info, None) };
        let instance = instance.map_err(|why| cannot(why.to_string()))?;
        // SAFETY: the instance is alive. The loader reports having no device as an error.
        let handles = unsafe { instance.enumerate_physical_devices() }.unwrap_or_default();
        let described = handles.into_iter().filter_map(|it| Some((describe(&instance, it)?, it)));
        let adapters = described.collect();
        Ok(Self { _library: library, instance, adapters, opened: BTreeMap::new() })
    }

    /// The adapters that have Vulkan 1.3, which naga's SPIR-V needs, and that give statistics.
    pub fn adapters(&self) -> Vec<Adapter> {
        self.adapters.keys().cloned().collect()
    }

    /// Compiles a module, which must be valid and have this one entry point.
    pub fn compile(
        &mut self,
        adapter: &Adapter,
        words: &[u32],
        entry_point: &str,
        stage: Stage,
    ) -> Result<Executable, Fault> {
        let interface = Interface::of(words)?;
        let gpu = match self.opened.remove(adapter) {
            Some(gpu) => gpu,
            None => self.open_gpu(adapter)?,
        };
        let gpu = self.opened.entry(adapter.clone()).or_insert(gpu);
        let extension =
            interface.extensions.iter().find(|it| !gpu.extensions.contains(&it.as_str()));
        if let Some(name) = extension {
            return Err(Fault::Unsupported(format!(
                "it needs {name}, which the lab cannot turn on for this GPU"
            )));
        }
        if let Some(lack) = gpu.lacks.iter().find(|it| interface.capabilities.contains(it)) {
            return Err(Fault::Unsupported(format!("it needs {lack:?}, which the GPU lacks")));
        }
        gpu.compile(interface, words, entry_point, stage)
    }

    /// A device with every feature of Vulkan 1.3, and of those of [`EXTENSIONS`] that it has.
    fn open_gpu(&self, adapter: &Adapter) -> Result<Gpu, Fault> {
        let gone = || Fault::Unsupported(format!("{} is gone", adapter.name));
        let handle = *self.adapters.get(adapter).ok_or_else(gone)?;
        let own = extensions_of(&self.instance, handle);
        let extensions = EXTENSIONS.into_iter().filter(|(name, _)| own.contains(*name));
        let (names, of_spirv): (Vec<&CStr>, Vec<_>) = extensions.unzip();

        let mut of_1_1 = vk::PhysicalDeviceVulkan11Features::default();
        let mut of_1_2 = vk::PhysicalDeviceVulkan12Features::default();
        let mut of_1_3 = vk::PhysicalDeviceVulkan13Features::default();
        let mut statistics = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default();
        let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
        let mut float_atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default();
        let mut image_atomics = vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT::default();
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut of_1_1)
            .push_next(&mut of_1_2)
            .push_next(&mut of_1_3)
            .push_next(&mut statistics);
        let optional: [(_, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 3] = [
            (ext::robustness2::NAME, &mut robustness),
            (ext::shader_atomic_float::NAME, &mut float_atomics),
            (ext::shader_image_atomic_int64::NAME, &mut image_atomics),
        ];
        for (_, more) in optional.into_iter().filter(|(name, _)| names.contains(name)) {
            features = features.push_next(more);
        }
        // SAFETY: the handle is this instance's, and knows each structure in the chain.
        let limits = unsafe {
            self.instance.get_physical_device_features2(handle, &mut features);
            self.instance.get_physical_device_properties(handle).limits
        };
        let core = features.features;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let names = Vec::from_iter(names.iter().map(|name| name.as_ptr()));
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .push_next(&mut features);
        // SAFETY: `info` borrows all that it points to, and asks only for what the adapter has.
        let device = unsafe { self.instance.create_device(handle, &info, None) }
            .map_err(|why| Fault::Unsupported(format!("{} does not open: {why}", adapter.name)))?;

        let types = [
            (Capability::Float16, of_1_2.shader_float16),
            (Capability::Float64, core.shader_float64),
            (Capability::Int16, core.shader_int16),
            (Capability::Int64, core.shader_int64),
            (Capability::Int64Atomics, of_1_2.shader_buffer_int64_atomics),
        ];
        let lacks = types.into_iter().filter(|(_, has)| *has == vk::FALSE).map(|(it, _)| it);
        Ok(Gpu {
            executables: executables::Device::new(&self.instance, &device),
            device,
            limits,
            lacks: lacks.collect(),
            extensions: of_spirv.into_iter().flatten().chain(CORE_EXTENSIONS).collect(),
        })
    }
}

fn extensions_of(instance: &ash::Instance, handle: vk::PhysicalDevice) -> BTreeSet<CString> {
    // SAFETY: the handle is this instance's.
    let all = unsafe { instance.enumerate_device_extension_properties(handle) }.unwrap_or_default();
    all.iter().filter_map(|it| Some(it.extension_name_as_c_str().ok()?.to_owned())).collect()
}

fn describe(instance: &ash::Instance, handle: vk::PhysicalDevice) -> Option<Adapter> {
    // SAFETY: the handle is this instance's.
    let properties = unsafe { instance.get_physical_device_properties(handle) };
    let gives_statistics = extensions_of(instance, handle).contains(executables::NAME);
    if properties.api_version < vk::API_VERSION_1_3 || !gives_statistics {
        return None;
    }
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
    // SAFETY: the adapter has Vulkan 1.3, and so knows this structure.
    unsafe { instance.get_physical_device_properties2(handle, &mut chain) };
    Some(Adapter {
        name: text(properties.device_name_as_c_str()),
        driver: text(driver.driver_info_as_c_str()),
        is_radv: driver.driver_id == vk::DriverId::MESA_RADV,
    })
}

/// One of Vulkan's fixed-size strings.
pub(crate) fn text(string: Result<&CStr, FromBytesUntilNulError>) -> String {
    string.unwrap_or_default().to_string_lossy().into_owned()
}
