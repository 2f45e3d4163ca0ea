//! Compiles an entry point, with its partner if it draws.

use fp64_lab_kernel::{DeviceJob, Fault, PARTNER_ENTRY_POINT, Stage};

use super::formats::{texture_format, vertex_format};
use super::resources::binding_type;
use crate::bindings::group_layout;
use crate::gpu::Gpu;

pub(super) enum Compiled {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

/// A module, the entry point in it, and the values of its overrides.
type Program<'a> = (&'a wgpu::ShaderModule, &'a str, &'a [(&'a str, f64)]);

/// What `make` gives for the index of each colour target, in the place of its `@location`.
pub(super) fn by_location<T>(job: &DeviceJob, make: impl Fn(usize) -> T) -> Vec<Option<T>> {
    let last = job.targets.iter().filter_map(|target| target.location).max();
    let index = |location| job.targets.iter().position(|target| target.location == Some(location));
    (0..last.map_or(0, |last| last + 1)).map(|location| index(location).map(&make)).collect()
}

fn options<'a>(constants: &'a [(&'a str, f64)]) -> wgpu::PipelineCompilationOptions<'a> {
    wgpu::PipelineCompilationOptions { constants, ..Default::default() }
}

impl Gpu {
    pub(super) fn compile(
        &self,
        job: &DeviceJob,
    ) -> Result<(wgpu::BindGroupLayout, Compiled), Fault> {
        let module = self.module(&job.source)?;
        let (group, layout) = self.checked(|| self.layouts(job))?;
        let constants: Vec<_> = job.unset_overrides.iter().map(|key| (key.as_str(), 1.0)).collect();
        let own: Program = (&module, &job.entry_point, &constants);
        let partner =
            (job.stage != Stage::Compute).then(|| self.module(&job.partner)).transpose()?;
        let create = || match &partner {
            None => Compiled::Compute(self.compute_pipeline(&layout, own)),
            Some(partner) => {
                let partner: Program = (partner, PARTNER_ENTRY_POINT, &[]);
                let stages =
                    if job.stage == Stage::Vertex { [own, partner] } else { [partner, own] };
                Compiled::Render(self.render_pipeline(job, &layout, stages))
            }
        };
        let compiled = self.checked(create);
        Ok((group, compiled.map_err(|fault| self.blame(fault, &job.source, &job.entry_point))?))
    }

    fn layouts(&self, job: &DeviceJob) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout) {
        let visibility = match job.stage {
            Stage::Compute => wgpu::ShaderStages::COMPUTE,
            Stage::Fragment => wgpu::ShaderStages::FRAGMENT,
            Stage::Vertex => wgpu::ShaderStages::VERTEX,
        };
        let types =
            job.bindings.iter().filter_map(|one| Some((one.binding, binding_type(one.kind)?)));
        let group = group_layout(self, visibility, types);
        let immediate_size = job.runs.first().map_or(0, |run| size_of_val(job.immediates(run)));
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&group)],
            immediate_size: immediate_size as u32,
            label: None,
        });
        (group, layout)
    }

    fn compute_pipeline(
        &self,
        layout: &wgpu::PipelineLayout,
        (module, entry_point, constants): Program,
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(layout),
            module,
            entry_point: Some(entry_point),
            compilation_options: options(constants),
            cache: None,
        })
    }

    fn render_pipeline(
        &self,
        job: &DeviceJob,
        layout: &wgpu::PipelineLayout,
        [vertex, fragment]: [Program; 2],
    ) -> wgpu::RenderPipeline {
        let (mut attributes, mut array_stride) = (Vec::new(), 0);
        for &attribute in &job.attributes {
            let (format, shader_location) = (vertex_format(attribute), attribute.location);
            attributes.push(wgpu::VertexAttribute {
                format,
                offset: array_stride,
                shader_location,
            });
            array_stride += format.size();
        }
        let step_mode = wgpu::VertexStepMode::Vertex;
        let buffers =
            [Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes: &attributes })];
        let depth = job.targets.iter().find(|target| target.location.is_none());
        let topology = match job.stage {
            Stage::Vertex => wgpu::PrimitiveTopology::PointList,
            _ => wgpu::PrimitiveTopology::TriangleList,
        };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module: vertex.0,
                entry_point: Some(vertex.1),
                compilation_options: options(vertex.2),
                buffers: if attributes.is_empty() { &[] } else { &buffers },
            },
            fragment: Some(wgpu::FragmentState {
                module: fragment.0,
                entry_point: Some(fragment.1),
                compilation_options: options(fragment.2),
                targets: &by_location(job, |index| {
                    texture_format(job.targets[index].texture).into()
                }),
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: depth.map(|target| wgpu::DepthStencilState {
                format: texture_format(target.texture),
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}
