//! Runs a kernel in the compute stage.

use fp64_lab_kernel::{
    Fault, INPUT_BINDING, Kernel, OUTPUT_BINDING, ResourceKind, Stage, TEXEL_WORDS, UNWRITTEN,
    WORKGROUP_SIZE,
};
use wgpu::BufferUsages;

use crate::bindings::{Bound, Group, binding_type, buffer_type};
use crate::gpu::{Gpu, Pipeline};

pub(crate) struct Compute<'a> {
    gpu: &'a Gpu,
    group: Group,
    pipeline: wgpu::ComputePipeline,
    output_texels: usize,
}

impl<'a> Compute<'a> {
    pub(crate) fn new(gpu: &'a Gpu, kernel: &Kernel) -> Result<Self, Fault> {
        let own = [
            (INPUT_BINDING, binding_type(ResourceKind::Storage)),
            (OUTPUT_BINDING, buffer_type(wgpu::BufferBindingType::Storage { read_only: false })),
        ];
        let group = Group::new(gpu, wgpu::ShaderStages::COMPUTE, &own, &kernel.resources);
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&group.pipeline_layout(gpu)),
            module: &gpu.module(&kernel.wgsl(Stage::Compute))?,
            entry_point: Some(&kernel.entry_point(Stage::Compute)),
            compilation_options: Default::default(),
            cache: None,
        });
        Ok(Self { gpu, group, pipeline, output_texels: kernel.output_texels() })
    }

    pub(crate) fn prepare(&self, input: &[u32], lanes: usize) -> Dispatch<'_> {
        let unwritten = vec![UNWRITTEN; lanes * self.output_texels * TEXEL_WORDS];
        let output = self.gpu.buffer(&unwritten, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let own = [
            Bound::buffer(INPUT_BINDING, self.gpu.buffer(input, BufferUsages::STORAGE)),
            Bound::buffer(OUTPUT_BINDING, output.clone()),
        ];
        Dispatch { compute: self, bound: self.group.bind(self.gpu, &own), output, lanes }
    }
}

/// A kernel with its buffers, which can run any number of times.
pub(crate) struct Dispatch<'a> {
    compute: &'a Compute<'a>,
    bound: wgpu::BindGroup,
    output: wgpu::Buffer,
    lanes: usize,
}

impl Dispatch<'_> {
    /// Records one run, between the first two of `timestamps`.
    pub(crate) fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timestamps: Option<&wgpu::QuerySet>,
    ) {
        let timestamp_writes = timestamps.map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        });
        let descriptor = wgpu::ComputePassDescriptor { timestamp_writes, ..Default::default() };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        pass.set_pipeline(&self.compute.pipeline);
        pass.set_bind_group(0, &self.bound, &[]);
        pass.dispatch_workgroups((self.lanes / WORKGROUP_SIZE) as u32, 1, 1);
    }

    pub(crate) fn copy_output(&self, encoder: &mut wgpu::CommandEncoder) -> wgpu::Buffer {
        self.compute.gpu.copy_for_reading(encoder, &self.output)
    }
}

impl Pipeline for Compute<'_> {
    fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        input: &[u32],
        lanes: usize,
    ) -> wgpu::Buffer {
        let dispatch = self.prepare(input, lanes);
        dispatch.encode(encoder, None);
        dispatch.copy_output(encoder)
    }
}
