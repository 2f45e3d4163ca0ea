//! Runs a kernel in the fragment or the vertex stage.

use fp64_lab_kernel::{
    Fault, INPUT_BINDING, Kernel, Language, ResourceKind, Stage, TEXEL_WORDS, TEXTURE_WIDTH,
    UNWRITTEN,
};
use wgpu::TextureUsages;

use crate::bindings::{Bound, Group, binding_type};
use crate::gpu::{Gpu, Pipeline};
use crate::shared_texture::SharedTexture;
use crate::verbatim;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
const ROW_BYTES: u32 = (TEXTURE_WIDTH * TEXEL_WORDS * size_of::<u32>()) as u32;

pub(crate) struct Draw<'a> {
    gpu: &'a Gpu,
    group: Group,
    pipeline: wgpu::RenderPipeline,
    stage: Stage,
    output_texels: usize,
    shared: Option<SharedTexture>,
}

impl<'a> Draw<'a> {
    pub(crate) fn new(gpu: &'a Gpu, kernel: &Kernel, stage: Stage) -> Result<Self, Fault> {
        let shared = SharedTexture::of(kernel).filter(|_| gpu.has_one_texture_unit(kernel));
        let placed = |source: String| match shared {
            Some(_) => SharedTexture::shader(kernel, &source),
            None => source,
        };
        let [vertex, fragment] = match kernel.language {
            Language::Glsl => {
                let own = if stage == Stage::Vertex { kernel.glsl_vertex() } else { kernel.glsl() };
                verbatim::modules(gpu, kernel, stage, placed(own))
            }
            Language::Wgsl => {
                let both = gpu.module(&placed(kernel.wgsl(stage)))?;
                [both.clone(), both]
            }
        };
        let entry_point = |stage| match kernel.language {
            Language::Glsl => "main".to_owned(),
            Language::Wgsl => kernel.entry_point(stage),
        };
        let (visibility, topology) = match stage {
            Stage::Vertex => (wgpu::ShaderStages::VERTEX, wgpu::PrimitiveTopology::PointList),
            _ => (wgpu::ShaderStages::FRAGMENT, wgpu::PrimitiveTopology::TriangleList),
        };
        let own = [(INPUT_BINDING, binding_type(ResourceKind::UintTexel))];
        let group = Group::new(gpu, visibility, &own, &kernel.resources);
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&group.pipeline_layout(gpu)),
            vertex: wgpu::VertexState {
                module: &vertex,
                entry_point: Some(&entry_point(Stage::Vertex)),
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &fragment,
                entry_point: Some(&entry_point(Stage::Fragment)),
                compilation_options: Default::default(),
                targets: &[Some(FORMAT.into())],
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Ok(Self { gpu, group, pipeline, stage, output_texels: kernel.output_texels(), shared })
    }
}

impl Pipeline for Draw<'_> {
    fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        input: &[u32],
        lanes: usize,
    ) -> wgpu::Buffer {
        let texels = lanes * self.output_texels;
        let unwritten = vec![UNWRITTEN; texels * TEXEL_WORDS];
        let drawn_and_read = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let target = self.gpu.texture(&unwritten, TEXTURE_WIDTH, FORMAT, drawn_and_read);
        let with_texel = self.shared.as_ref().map(|shared| shared.contents(input));
        let input = with_texel.as_deref().unwrap_or(input);
        let input = self.gpu.texture(input, TEXTURE_WIDTH, FORMAT, TextureUsages::TEXTURE_BINDING);
        let bound = self.group.bind(self.gpu, &[Bound::texture(INPUT_BINDING, &input)]);
        let vertices = if self.stage == Stage::Vertex { texels as u32 } else { 3 };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, ..Default::default() },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bound, &[]);
        // The vertex form places its points in a square, of which the target is the top.
        pass.set_viewport(0.0, 0.0, TEXTURE_WIDTH as f32, TEXTURE_WIDTH as f32, 0.0, 1.0);
        pass.draw(0..vertices, 0..1);
        drop(pass);

        let readback = self.gpu.readback_buffer(u64::from(ROW_BYTES * target.height()));
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(ROW_BYTES), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &readback, layout };
        encoder.copy_texture_to_buffer(target.as_image_copy(), destination, target.size());
        readback
    }
}
