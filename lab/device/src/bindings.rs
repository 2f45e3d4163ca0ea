//! Puts a kernel's inputs and resources on a device.

use fp64_lab_kernel::{Resource, ResourceKind, TEXEL_WORDS};
use wgpu::util::DeviceExt;

use crate::gpu::Gpu;

/// Something on the device, with its binding number.
#[derive(Clone)]
pub(crate) struct Bound {
    binding: u32,
    object: Object,
}

#[derive(Clone)]
enum Object {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Bound {
    pub(crate) fn buffer(binding: u32, buffer: wgpu::Buffer) -> Self {
        Self { binding, object: Object::Buffer(buffer) }
    }

    pub(crate) fn texture(binding: u32, texture: &wgpu::Texture) -> Self {
        Self::view(binding, texture.create_view(&Default::default()))
    }

    pub(crate) fn view(binding: u32, view: wgpu::TextureView) -> Self {
        Self { binding, object: Object::Texture(view) }
    }

    pub(crate) fn sampler(binding: u32, sampler: wgpu::Sampler) -> Self {
        Self { binding, object: Object::Sampler(sampler) }
    }
}

pub(crate) fn buffer_type(ty: wgpu::BufferBindingType) -> wgpu::BindingType {
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

pub(crate) fn binding_type(kind: ResourceKind) -> wgpu::BindingType {
    let texture = |sample_type| wgpu::BindingType::Texture {
        sample_type,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    match kind {
        ResourceKind::Uniform => buffer_type(wgpu::BufferBindingType::Uniform),
        ResourceKind::Storage => buffer_type(wgpu::BufferBindingType::Storage { read_only: true }),
        ResourceKind::FloatTexel => texture(wgpu::TextureSampleType::Float { filterable: false }),
        ResourceKind::UintTexel => texture(wgpu::TextureSampleType::Uint),
    }
}

/// Group 0 of a pipeline: the lab's own bindings, then the library's resources.
pub(crate) struct Group {
    layout: wgpu::BindGroupLayout,
    resources: Vec<Bound>,
}

impl Group {
    pub(crate) fn new(
        gpu: &Gpu,
        visibility: wgpu::ShaderStages,
        own: &[(u32, wgpu::BindingType)],
        resources: &[Resource],
    ) -> Self {
        let theirs =
            resources.iter().map(|resource| (resource.binding, binding_type(resource.kind)));
        Self {
            layout: group_layout(gpu, visibility, own.iter().copied().chain(theirs)),
            resources: resources.iter().map(|resource| gpu.upload(resource)).collect(),
        }
    }

    pub(crate) fn pipeline_layout(&self, gpu: &Gpu) -> wgpu::PipelineLayout {
        gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&self.layout)],
            ..Default::default()
        })
    }

    pub(crate) fn bind(&self, gpu: &Gpu, own: &[Bound]) -> wgpu::BindGroup {
        bind_group(gpu, &self.layout, own.iter().chain(&self.resources))
    }
}

pub(crate) fn group_layout(
    gpu: &Gpu,
    visibility: wgpu::ShaderStages,
    types: impl Iterator<Item = (u32, wgpu::BindingType)>,
) -> wgpu::BindGroupLayout {
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = types.map(entry).collect();
    let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries };
    gpu.device.create_bind_group_layout(&descriptor)
}

pub(crate) fn bind_group<'a>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    bound: impl IntoIterator<Item = &'a Bound>,
) -> wgpu::BindGroup {
    let entries: Vec<_> = (bound.into_iter())
        .map(|Bound { binding, object }| wgpu::BindGroupEntry {
            binding: *binding,
            resource: match object {
                Object::Buffer(buffer) => buffer.as_entire_binding(),
                Object::Texture(view) => wgpu::BindingResource::TextureView(view),
                Object::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
            },
        })
        .collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    })
}

impl Gpu {
    pub(crate) fn buffer(&self, words: &[u32], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(words);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    /// A texture `width` texels wide that holds `words`, with its last row filled out.
    pub(crate) fn texture(
        &self,
        words: &[u32],
        width: usize,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        let height = words.len().div_ceil(width * TEXEL_WORDS);
        // The fragment stage runs the whole row, and made-up inputs could loop for ever.
        let rows: Vec<u32> =
            words.iter().copied().cycle().take(height * width * TEXEL_WORDS).collect();
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: width as u32,
                height: height as u32,
                ..Default::default()
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let bytes = bytemuck::cast_slice(&rows);
        self.device.create_texture_with_data(&self.queue, &descriptor, Default::default(), bytes)
    }

    fn upload(&self, Resource { binding, kind, words, .. }: &Resource) -> Bound {
        let buffer = |usage| Bound::buffer(*binding, self.buffer(words, usage));
        let texel = |format| {
            let usage = wgpu::TextureUsages::TEXTURE_BINDING;
            Bound::texture(*binding, &self.texture(words, 1, format, usage))
        };
        match kind {
            ResourceKind::Uniform => buffer(wgpu::BufferUsages::UNIFORM),
            ResourceKind::Storage => buffer(wgpu::BufferUsages::STORAGE),
            ResourceKind::FloatTexel => texel(wgpu::TextureFormat::Rgba32Float),
            ResourceKind::UintTexel => texel(wgpu::TextureFormat::Rgba32Uint),
        }
    }
}
