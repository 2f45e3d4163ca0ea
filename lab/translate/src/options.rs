//! The options that wgpu-hal passes to each back end for a checked shader module.
//!
//! naga's defaults differ: they leave indexing unchecked and print placeholder bindings. Where
//! wgpu's choice depends on the device, these take the one that generates the checks.

use std::collections::BTreeMap;

use fp64_lab_kernel::IMMEDIATE_BINDING;
use naga::back::{glsl, hlsl, msl, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::{AddressSpace, GlobalVariable, Module, ResourceBinding, StorageAccess, TypeInner};

/// How resources get their slots in MSL, HLSL and GLSL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Layout {
    /// From a pipeline layout, as in wgpu.
    #[default]
    Wgpu,
    /// As placeholders, which is all that naga-cli can write.
    Absent,
}

const RESTRICTED: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Restrict,
    buffer: BoundsCheckPolicy::Restrict,
    image_load: BoundsCheckPolicy::Restrict,
    binding_array: BoundsCheckPolicy::Unchecked,
};

/// The first HLSL register space that no bind group can have.
const INTERNAL_SPACE: u8 = 8;

/// The module's resources in binding order, which is the order of wgpu's slots.
fn resources(module: &Module) -> Vec<(ResourceBinding, &GlobalVariable)> {
    let globals = module.global_variables.iter();
    let mut bound: Vec<_> =
        globals.filter_map(|(_, global)| Some((global.binding?, global))).collect();
    bound.sort_by_key(|(binding, _)| *binding);
    bound
}

fn element_type<'a>(module: &'a Module, global: &GlobalVariable) -> &'a TypeInner {
    match &module.types[global.ty].inner {
        TypeInner::BindingArray { base, .. } => &module.types[*base].inner,
        inner => inner,
    }
}

fn take_slot(next: &mut u8) -> u8 {
    std::mem::replace(next, next.saturating_add(1))
}

pub(crate) fn spirv(module: &Module) -> spv::Options<'static> {
    let bind = |(at, global): (ResourceBinding, &GlobalVariable)| {
        let info = spv::BindingInfo {
            descriptor_set: at.group,
            binding: at.binding,
            external_texture: matches!(
                element_type(module, global),
                TypeInner::Image { class: naga::ImageClass::External, .. }
            ),
            ..Default::default()
        };
        (at, info)
    };
    // naga cannot check an index into one of an array of buffers, so that needs a device which does.
    let is_buffer_array = |(_, global): (_, &GlobalVariable)| {
        matches!(global.space, AddressSpace::Storage { .. })
            && matches!(module.types[global.ty].inner, TypeInner::BindingArray { .. })
    };
    let buffer = match module.global_variables.iter().any(is_buffer_array) {
        true => BoundsCheckPolicy::Unchecked,
        false => RESTRICTED.buffer,
    };
    spv::Options {
        lang_version: (1, 6),
        // `DEBUG` adds only names here, which snapshots and costs need.
        flags: spv::WriterFlags::DEBUG
            | spv::WriterFlags::LABEL_VARYINGS
            | spv::WriterFlags::FORCE_POINT_SIZE,
        fake_missing_bindings: false,
        binding_map: resources(module).into_iter().map(bind).collect(),
        bounds_check_policies: BoundsCheckPolicies { buffer, ..RESTRICTED },
        ..Default::default()
    }
}

/// For a device with `robustBufferAccess2`, `robustImageAccess` and zeroed workgroup memory.
pub(crate) fn robust_spirv(module: &Module) -> spv::Options<'static> {
    let (buffer, image_load) = (BoundsCheckPolicy::Unchecked, BoundsCheckPolicy::Unchecked);
    spv::Options {
        bounds_check_policies: BoundsCheckPolicies { buffer, image_load, ..RESTRICTED },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Native,
        // NVIDIA has no 16-bit varyings, and wgpu widens them there.
        use_storage_input_output_16: false,
        ..spirv(module)
    }
}

pub(crate) fn msl(module: &Module, entry_point: &str, layout: Layout) -> msl::Options {
    let unbound = msl::Options {
        lang_version: (3, 2),
        bounds_check_policies: RESTRICTED,
        ..Default::default()
    };
    if layout == Layout::Absent {
        return unbound;
    }
    let (mut buffers, mut textures, mut samplers) = (0, 0, 0);
    let mut slots = msl::EntryPointResources::default();
    if module.global_variables.iter().any(|(_, global)| global.space == AddressSpace::Immediate) {
        slots.immediates_buffer = Some(take_slot(&mut buffers));
    }
    for (binding, global) in resources(module) {
        let mut target = msl::BindTarget::default();
        match element_type(module, global) {
            TypeInner::Image { class: naga::ImageClass::External, .. } => {
                target.external_texture = Some(msl::BindExternalTextureTarget {
                    planes: std::array::from_fn(|_| take_slot(&mut textures)),
                    params: take_slot(&mut buffers),
                });
            }
            TypeInner::Image { class, .. } => {
                target.texture = Some(take_slot(&mut textures));
                target.mutable = matches!(class, naga::ImageClass::Storage { access, .. }
                    if access.contains(StorageAccess::STORE));
            }
            TypeInner::Sampler { .. } => {
                target.sampler = Some(msl::BindSamplerTarget::Resource(take_slot(&mut samplers)));
            }
            _ => {
                target.buffer = Some(take_slot(&mut buffers));
                target.mutable = global.space.access().contains(StorageAccess::STORE);
            }
        }
        slots.resources.insert(binding, target);
    }
    slots.sizes_buffer = Some(buffers);
    msl::Options {
        per_entry_point_map: [(entry_point.to_owned(), slots)].into(),
        fake_missing_bindings: false,
        ..unbound
    }
}

/// The binding behind each `buffer(N)` and `texture(N)`, and each `sizeN` of naga's sizes buffer.
pub(crate) fn msl_bindings(module: &Module, options: &msl::Options) -> BTreeMap<String, u32> {
    let entries = || options.per_entry_point_map.values();
    let slots = entries().flat_map(|entry| &entry.resources).flat_map(|(at, target)| {
        let external = target.external_texture.as_ref();
        let buffers = target.buffer.into_iter().chain(external.map(|external| external.params));
        let textures =
            target.texture.into_iter().chain(external.into_iter().flat_map(|e| e.planes));
        let buffers = buffers.map(|slot| format!("buffer({slot})"));
        buffers
            .chain(textures.map(|slot| format!("texture({slot})")))
            .map(|slot| (slot, at.binding))
    });
    let immediates = entries().filter_map(|entry| entry.immediates_buffer);
    let immediates = immediates.map(|slot| (format!("buffer({slot})"), IMMEDIATE_BINDING));
    let sizes = module.global_variables.iter().filter_map(|(handle, global)| {
        Some((format!("size{}", handle.index()), global.binding?.binding))
    });
    slots.chain(immediates).chain(sizes).collect()
}

/// A resource keeps its binding number as its register, and its group as its space.
pub(crate) fn hlsl(
    module: &Module,
    shader_model: hlsl::ShaderModel,
    layout: Layout,
) -> hlsl::Options {
    let unbound = hlsl::Options { shader_model, restrict_indexing: true, ..Default::default() };
    if layout == Layout::Absent {
        return unbound;
    }
    let target = |space, register| hlsl::BindTarget { space, register, ..Default::default() };
    let mut options = hlsl::Options {
        fake_missing_bindings: false,
        special_constants_binding: Some(target(INTERNAL_SPACE, 0)),
        immediates_target: Some(target(INTERNAL_SPACE, 1)),
        sampler_heap_target: hlsl::SamplerHeapBindTargets {
            standard_samplers: target(0, 0),
            comparison_samplers: target(0, 2048),
        },
        ..unbound
    };
    for (binding, global) in resources(module) {
        let ResourceBinding { group, binding: register } = binding;
        let own = target(u8::try_from(group).unwrap_or(u8::MAX), register);
        match element_type(module, global) {
            TypeInner::Sampler { .. } => {
                let key = hlsl::SamplerIndexBufferKey { group };
                options.sampler_buffer_binding_map.insert(key, target(INTERNAL_SPACE, group));
            }
            TypeInner::Image { class: naga::ImageClass::External, .. } => {
                let index = options.external_texture_binding_map.len() as u32;
                let planes = [1, 2, 3].map(|plane| target(INTERNAL_SPACE + plane, index));
                let external = hlsl::ExternalTextureBindTarget { planes, params: own };
                options.external_texture_binding_map.insert(binding, external);
            }
            _ => {}
        }
        options.binding_map.insert(binding, own);
    }
    options
}

/// A resource of group 0 keeps its binding number, and later groups follow on.
pub(crate) fn glsl(module: &Module, version: glsl::Version, layout: Layout) -> glsl::Options {
    let bound = if layout == Layout::Absent { Vec::new() } else { resources(module) };
    let mut next = 0;
    let mut slot = |binding: ResourceBinding| {
        if binding.group == 0 {
            next = u8::try_from(binding.binding).unwrap_or(next);
        }
        take_slot(&mut next)
    };
    glsl::Options {
        version,
        writer_flags: glsl::WriterFlags::ADJUST_COORDINATE_SPACE
            | glsl::WriterFlags::FORCE_POINT_SIZE,
        binding_map: bound.iter().map(|(at, _)| (*at, slot(*at))).collect(),
        ..Default::default()
    }
}

/// wgpu leaves indexing to the GL driver, and checks texel loads where GLSL can.
pub(crate) fn glsl_bounds(version: glsl::Version) -> BoundsCheckPolicies {
    let image_load = match version {
        glsl::Version::Desktop(_) => BoundsCheckPolicy::ReadZeroSkipWrite,
        glsl::Version::Embedded { .. } => BoundsCheckPolicy::Unchecked,
    };
    BoundsCheckPolicies {
        index: BoundsCheckPolicy::Unchecked,
        buffer: BoundsCheckPolicy::Unchecked,
        image_load,
        binding_array: BoundsCheckPolicy::Unchecked,
    }
}
