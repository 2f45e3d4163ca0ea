//! Puts an entry point's buffers, textures and samplers on a device, and copies them back.

use fp64_lab_kernel::{BindingKind, DeviceJob, Number, Readback, Run, Texture, TextureClass};
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, StorageTextureAccess, TextureSampleType, TextureUsages};

use super::formats::{texture_format, view_dimension};
use crate::bindings::{Bound, bind_group, buffer_type};
use crate::gpu::Gpu;

/// Something that a shader may write.
pub(super) enum Written {
    Buffer(wgpu::Buffer),
    Texture(wgpu::Texture),
}

impl Written {
    pub(super) fn copy(&self, encoder: &mut wgpu::CommandEncoder, to: &wgpu::Buffer, at: Readback) {
        match self {
            Self::Buffer(from) => {
                encoder.copy_buffer_to_buffer(from, 0, to, at.offset, from.size())
            }
            Self::Texture(from) => copy_texture(encoder, from, to, at),
        }
    }
}

pub(super) fn copy_texture(
    encoder: &mut wgpu::CommandEncoder,
    texture: &wgpu::Texture,
    buffer: &wgpu::Buffer,
    Readback { offset, bytes_per_row }: Readback,
) {
    let (bytes_per_row, rows_per_image) = (Some(bytes_per_row), Some(texture.height()));
    let layout = wgpu::TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image };
    let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
}

/// A resource's type in a bind group, unless it is bound in another way.
pub(super) fn binding_type(kind: BindingKind) -> Option<wgpu::BindingType> {
    use wgpu::{BufferBindingType, SamplerBindingType};
    Some(match kind {
        BindingKind::Immediate => return None,
        BindingKind::Uniform => buffer_type(BufferBindingType::Uniform),
        BindingKind::Storage { writable } => {
            buffer_type(BufferBindingType::Storage { read_only: !writable })
        }
        BindingKind::Texture(texture) => texture_type(texture),
        BindingKind::Sampler { comparison } => wgpu::BindingType::Sampler(match comparison {
            true => SamplerBindingType::Comparison,
            false => SamplerBindingType::NonFiltering,
        }),
    })
}

fn texture_type(texture: Texture) -> wgpu::BindingType {
    let (view_dimension, format) = (view_dimension(texture.dimension), texture_format(texture));
    let sampled = |sample_type| wgpu::BindingType::Texture {
        sample_type,
        view_dimension,
        multisampled: false,
    };
    let storage = |access| wgpu::BindingType::StorageTexture { access, format, view_dimension };
    match (texture.class, texture.format.number()) {
        (TextureClass::Sampled, Number::U32) => sampled(TextureSampleType::Uint),
        (TextureClass::Sampled, Number::I32) => sampled(TextureSampleType::Sint),
        (TextureClass::Sampled, _) => sampled(TextureSampleType::Float { filterable: false }),
        (TextureClass::Depth, _) => sampled(TextureSampleType::Depth),
        (TextureClass::Read, _) => storage(StorageTextureAccess::ReadOnly),
        (TextureClass::Write, _) => storage(StorageTextureAccess::WriteOnly),
        (TextureClass::ReadWrite, _) => storage(StorageTextureAccess::ReadWrite),
        (TextureClass::Atomic, _) => storage(StorageTextureAccess::Atomic),
    }
}

fn texture_usage(class: TextureClass) -> TextureUsages {
    let storage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
    match class {
        TextureClass::Sampled | TextureClass::Depth => TextureUsages::TEXTURE_BINDING,
        TextureClass::Read | TextureClass::Write | TextureClass::ReadWrite => storage,
        TextureClass::Atomic => storage | TextureUsages::STORAGE_ATOMIC,
    }
}

impl Gpu {
    /// A run's bind group, and what is to be copied back from it.
    pub(super) fn bind_run(
        &self,
        job: &DeviceJob,
        layout: &wgpu::BindGroupLayout,
        run: &Run,
    ) -> (wgpu::BindGroup, Vec<(Written, Readback)>) {
        let (mut bound, mut written) = (Vec::new(), Vec::new());
        for (binding, memory) in job.bindings.iter().zip(&run.bindings) {
            let number = binding.binding;
            bound.push(match binding.kind {
                BindingKind::Immediate => continue,
                BindingKind::Uniform => {
                    Bound::buffer(number, self.buffer(&memory.words, BufferUsages::UNIFORM))
                }
                BindingKind::Storage { .. } => {
                    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
                    let buffer = self.buffer(&memory.words, usage);
                    written.extend(memory.read_at.map(|at| (Written::Buffer(buffer.clone()), at)));
                    Bound::buffer(number, buffer)
                }
                BindingKind::Texture(texture) => {
                    let filled = self.filled(texture, &memory.words, texture_usage(texture.class));
                    let dimension = Some(view_dimension(texture.dimension));
                    let view = wgpu::TextureViewDescriptor { dimension, ..Default::default() };
                    let view = filled.create_view(&view);
                    written.extend(memory.read_at.map(|at| (Written::Texture(filled), at)));
                    Bound::view(number, view)
                }
                BindingKind::Sampler { comparison } => {
                    Bound::sampler(number, self.sampler(comparison))
                }
            });
        }
        (bind_group(self, layout, &bound), written)
    }

    fn sampler(&self, comparison: bool) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            address_mode_w: wgpu::AddressMode::Repeat,
            compare: comparison.then_some(wgpu::CompareFunction::Less),
            ..Default::default()
        })
    }

    /// A texture that holds `words`, unless there are none.
    pub(super) fn filled(
        &self,
        texture: Texture,
        words: &[u32],
        usage: TextureUsages,
    ) -> wgpu::Texture {
        let [width, height, depth_or_array_layers] = texture.size;
        let view = view_dimension(texture.dimension);
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: texture.levels,
            sample_count: texture.samples,
            dimension: view.compatible_texture_dimension(),
            format: texture_format(texture),
            usage,
            view_formats: &[],
            // GL fixes the kind of a texture when it is made.
            texture_binding_view_dimension: Some(view),
        };
        if words.is_empty() {
            return self.device.create_texture(&descriptor);
        }
        let (order, bytes) = (wgpu::util::TextureDataOrder::MipMajor, bytemuck::cast_slice(words));
        self.device.create_texture_with_data(&self.queue, &descriptor, order, bytes)
    }
}
