//! Runs any entry point: one pipeline, and all of its runs in one submission.

mod formats;
mod pipeline;
mod resources;

use fp64_lab_kernel::{BindingKind, DeviceJob, Encoding, Fault, Run, TextureClass};
use wgpu::{BufferUsages, TextureUsages};

use self::pipeline::Compiled;
use crate::Api;
use crate::gpu::Gpu;

impl Gpu {
    /// The words of the buffer that the job's results are copied to.
    pub(crate) fn run_entry(&self, job: &DeviceJob) -> Result<Vec<u32>, Fault> {
        self.require_slots(job)?;
        self.require_copies(job)?;
        let (layout, pipeline) = self.compile(job)?;
        let readback = self.submit(|encoder| {
            let readback = self.readback_buffer(job.readback_bytes);
            let mut submission = Submission { gpu: self, job, encoder, readback: &readback };
            job.runs.iter().for_each(|run| submission.encode(&layout, &pipeline, run));
            readback
        })?;
        self.read(&readback)
    }

    /// Refuses textures that cannot be filled, or that would not be read back as they are.
    fn require_copies(&self, job: &DeviceJob) -> Result<(), Fault> {
        for binding in &job.bindings {
            let BindingKind::Texture(texture) = binding.kind else { continue };
            if texture.class == TextureClass::Depth && !self.copies_depths {
                return Err(Fault::Unsupported(
                    "the adapter cannot copy to a depth texture".into(),
                ));
            }
            let is_signed = texture.format.encoding == Encoding::Snorm;
            if self.api == Api::Gl && is_signed && texture.is_writable() {
                let why = "GL reads the negative texels of an snorm texture back as 0";
                return Err(Fault::Unsupported(why.into()));
            }
        }
        Ok(())
    }

    fn require_slots(&self, job: &DeviceJob) -> Result<(), Fault> {
        let count = |is_kind: fn(BindingKind) -> bool| {
            job.bindings.iter().filter(|binding| is_kind(binding.kind)).count()
        };
        let needs_more = count(|kind| kind == BindingKind::Uniform) > 1
            || count(|kind| matches!(kind, BindingKind::Texture(_))) > 1
            || count(|kind| matches!(kind, BindingKind::Storage { .. })) > 0;
        if self.has_one_slot && needs_more {
            let why = "below GL 4.3, wgpu binds one uniform block and one texture only";
            return Err(Fault::Unsupported(why.into()));
        }
        Ok(())
    }
}

/// The commands of one job, as they are recorded.
struct Submission<'a> {
    gpu: &'a Gpu,
    job: &'a DeviceJob,
    encoder: &'a mut wgpu::CommandEncoder,
    readback: &'a wgpu::Buffer,
}

impl Submission<'_> {
    fn encode(&mut self, layout: &wgpu::BindGroupLayout, pipeline: &Compiled, run: &Run) {
        let (group, written) = self.gpu.bind_run(self.job, layout, run);
        let immediates = bytemuck::cast_slice(self.job.immediates(run));
        match pipeline {
            Compiled::Compute(pipeline) => {
                let mut pass = self.encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &group, &[]);
                if !immediates.is_empty() {
                    pass.set_immediates(0, immediates);
                }
                let [x, y, z] = run.workgroups;
                pass.dispatch_workgroups(x, y, z);
            }
            Compiled::Render(pipeline) => self.draw(pipeline, &group, immediates, run),
        }
        for (object, place) in written {
            object.copy(self.encoder, self.readback, place);
        }
    }

    fn draw(
        &mut self,
        pipeline: &wgpu::RenderPipeline,
        group: &wgpu::BindGroup,
        immediates: &[u8],
        run: &Run,
    ) {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let textures: Vec<_> = (self.job.targets.iter().zip(&run.targets))
            .map(|(target, memory)| self.gpu.filled(target.texture, &memory.words, usage))
            .collect();
        let views: Vec<_> =
            textures.iter().map(|one| one.create_view(&Default::default())).collect();
        let colours = pipeline::by_location(self.job, |index| wgpu::RenderPassColorAttachment {
            view: &views[index],
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, ..Default::default() },
        });
        let depth = self.job.targets.iter().position(|target| target.location.is_none());
        let mut pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &colours,
            depth_stencil_attachment: depth.map(|index| wgpu::RenderPassDepthStencilAttachment {
                view: &views[index],
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, &[]);
        if !immediates.is_empty() {
            pass.set_immediates(0, immediates);
        }
        for vertices in &run.draws {
            if !vertices.is_empty() {
                pass.set_vertex_buffer(
                    0,
                    self.gpu.buffer(vertices, BufferUsages::VERTEX).slice(..),
                );
            }
            pass.draw(0..self.job.vertices_per_draw, 0..1);
        }
        drop(pass);
        for (texture, memory) in textures.iter().zip(&run.targets) {
            let can_copy = self.gpu.copies_depths || !texture.format().has_depth_aspect();
            if let Some(place) = memory.read_at.filter(|_| can_copy) {
                resources::copy_texture(self.encoder, texture, self.readback, place);
            }
        }
    }
}
