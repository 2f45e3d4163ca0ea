//! Builds the pipeline around one entry point, and reads the driver's statistics of it.

#![expect(unsafe_code, reason = "calls Vulkan's C interface")]

use std::ffi::CString;
use std::time::Instant;

use ash::khr::pipeline_executable_properties as executables;
use ash::vk;
use fp64_lab_kernel::{Fault, Stage};
use rspirv::spirv::{BuiltIn, Capability};

use crate::interface::{Interface, Port, Scalar};
use crate::session::text;
use crate::{Executable, partner};

const FLAGS: vk::PipelineCreateFlags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
/// The bytes of four 32-bit components.
const ATTRIBUTE_BYTES: u32 = 16;

/// An open device.
pub(crate) struct Gpu {
    pub device: ash::Device,
    pub executables: executables::Device,
    pub limits: vk::PhysicalDeviceLimits,
    /// The optional types that it does not have.
    pub lacks: Vec<Capability>,
    /// The extensions of SPIR-V that it takes.
    pub extensions: Vec<&'static str>,
}

/// A pipeline and its parts, which are destroyed with this. Those not yet made are null.
struct Objects<'a> {
    device: &'a ash::Device,
    modules: Vec<vk::ShaderModule>,
    sets: Vec<vk::DescriptorSetLayout>,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

impl Gpu {
    pub fn compile(
        &self,
        mut interface: Interface,
        words: &[u32],
        entry_point: &str,
        stage: Stage,
    ) -> Result<Executable, Fault> {
        self.check_limits(&interface, stage)?;
        let partner = match stage {
            Stage::Compute => None,
            Stage::Vertex => Some((Stage::Fragment, &interface.outputs)),
            Stage::Fragment => Some((Stage::Vertex, &interface.inputs)),
        };
        let mut shaders = vec![(stage, words.to_vec(), entry_point)];
        if let Some((stage, varyings)) = partner {
            // After all the others, it moves no descriptor of the stage under test.
            let last = interface.descriptors.range(..(1, 0)).next_back();
            let binding = last.map_or(0, |((_, binding), _)| binding.saturating_add(1));
            shaders.push((stage, partner::write(stage, varyings, binding)?, partner::ENTRY_POINT));
            interface.descriptors.insert((0, binding), (vk::DescriptorType::STORAGE_BUFFER, 1));
        }
        let names = shaders.iter().map(|(.., name)| CString::new(*name).map_err(Fault::failed));
        let names = names.collect::<Result<Vec<_>, _>>()?;

        let (modules, sets, layout, pipeline) = Default::default();
        let mut objects = Objects { device: &self.device, modules, sets, layout, pipeline };
        let refusal = |code: vk::Result| Fault::Failed(format!("the driver answers {code:?}"));
        objects.lay_out(&interface, self.limits.max_push_constants_size).map_err(refusal)?;
        let start = Instant::now();
        let stages = shaders.iter().zip(&names).map(|((stage, words, _), name)| {
            let info = vk::PipelineShaderStageCreateInfo::default().stage(flag(*stage)).name(name);
            Ok(info.module(objects.module(words)?))
        });
        let stages = stages.collect::<Result<Vec<_>, _>>().map_err(refusal)?;
        match stage {
            Stage::Compute => objects.compute(stages[0]),
            Stage::Vertex => objects.draw(&stages, &interface, &interface.inputs, &[]),
            Stage::Fragment => objects.draw(&stages, &interface, &[], &interface.outputs),
        }
        .map_err(refusal)?;
        let seconds = start.elapsed().as_secs_f64();
        let statistics = self.statistics(objects.pipeline, stage).map_err(refusal)?;
        Ok(Executable { statistics, seconds })
    }

    /// A driver need not check these, and past them it may write outside its own tables.
    fn check_limits(&self, interface: &Interface, stage: Stage) -> Result<(), Fault> {
        let limits = &self.limits;
        let end = |ports: &[Port]| ports.iter().map(|port| port.location + 1).max().unwrap_or(0);
        let varyings =
            limits.max_vertex_output_components.min(limits.max_fragment_input_components) / 4;
        let (inputs, outputs) = match stage {
            Stage::Vertex => (limits.max_vertex_input_attributes, varyings),
            _ => (varyings, limits.max_color_attachments),
        };
        let last = interface.descriptors.keys().next_back();
        let sets = last.map_or(0, |(set, _)| set.saturating_add(1));
        let needs = [
            ("bind groups", sets, limits.max_bound_descriptor_sets),
            ("input locations", end(&interface.inputs), inputs),
            ("output locations", end(&interface.outputs), outputs),
        ];
        needs.into_iter().find(|(_, needed, most)| needed > most).map_or(
            Ok(()),
            |(what, n, most)| {
                Err(Fault::Unsupported(format!("it needs {n} {what}, and the GPU has {most}")))
            },
        )
    }

    /// The whole-number statistics of a stage's first executable. Intel makes one for each width.
    fn statistics(
        &self,
        pipeline: vk::Pipeline,
        stage: Stage,
    ) -> Result<Vec<(String, u64)>, vk::Result> {
        let info = vk::PipelineInfoKHR::default().pipeline(pipeline);
        // SAFETY: the pipeline is this device's, and was made to capture statistics.
        let all = unsafe { self.executables.get_pipeline_executable_properties(&info) }?;
        let Some(index) = all.iter().position(|one| one.stages == flag(stage)) else {
            return Ok(Vec::new());
        };
        let info = vk::PipelineExecutableInfoKHR::default()
            .pipeline(pipeline)
            .executable_index(index as u32);
        // SAFETY: the same, and the index is one of the pipeline's.
        let statistics = unsafe { self.executables.get_pipeline_executable_statistics(&info) }?;
        let read = |statistic: &vk::PipelineExecutableStatisticKHR| {
            use vk::PipelineExecutableStatisticFormatKHR as Format;
            // SAFETY: the format says which field of the union was written.
            let value = match statistic.format {
                Format::UINT64 => unsafe { statistic.value.u64 },
                Format::INT64 => unsafe { statistic.value.i64 }.try_into().ok()?,
                _ => return None,
            };
            Some((text(statistic.name_as_c_str()), value))
        };
        Ok(statistics.iter().filter_map(read).collect())
    }
}

impl Objects<'_> {
    fn module(&mut self, words: &[u32]) -> Result<vk::ShaderModule, vk::Result> {
        let info = vk::ShaderModuleCreateInfo::default().code(words);
        // SAFETY: the caller has validated the words.
        let module = unsafe { self.device.create_shader_module(&info, None) }?;
        self.modules.push(module);
        Ok(module)
    }

    fn lay_out(&mut self, interface: &Interface, push_bytes: u32) -> Result<(), vk::Result> {
        let stages = vk::ShaderStageFlags::ALL;
        for set in interface.descriptors.keys().next_back().map_or(0..0, |(last, _)| 0..last + 1) {
            let own = interface.descriptors.range((set, 0)..=(set, u32::MAX));
            let bindings = Vec::from_iter(own.map(|(&(_, binding), &(kind, count))| {
                let place = vk::DescriptorSetLayoutBinding::default().binding(binding);
                place.descriptor_type(kind).descriptor_count(count).stage_flags(stages)
            }));
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            // SAFETY: `info` borrows all that it points to.
            self.sets.push(unsafe { self.device.create_descriptor_set_layout(&info, None) }?);
        }
        let range = vk::PushConstantRange { stage_flags: stages, offset: 0, size: push_bytes };
        let ranges = Vec::from_iter(interface.has_push_constants.then_some(range));
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&self.sets)
            .push_constant_ranges(&ranges);
        // SAFETY: the same.
        self.layout = unsafe { self.device.create_pipeline_layout(&info, None) }?;
        Ok(())
    }

    fn compute(&mut self, stage: vk::PipelineShaderStageCreateInfo) -> Result<(), vk::Result> {
        let info =
            vk::ComputePipelineCreateInfo::default().flags(FLAGS).stage(stage).layout(self.layout);
        // SAFETY: `info` borrows all that it points to, and the layout has each of the resources.
        let made =
            unsafe { self.device.create_compute_pipelines(Default::default(), &[info], None) };
        self.pipeline = made.map_err(|(_, code)| code)?[0];
        Ok(())
    }

    /// Every attribute and target has 32-bit components, so that no conversion is counted.
    fn draw(
        &mut self,
        stages: &[vk::PipelineShaderStageCreateInfo],
        interface: &Interface,
        attributes: &[Port],
        colours: &[Port],
    ) -> Result<(), vk::Result> {
        let has = |built_in| interface.built_ins.contains(&built_in);
        let stride = ATTRIBUTE_BYTES * attributes.len() as u32;
        let buffers = [vk::VertexInputBindingDescription::default().stride(stride)];
        let attributes = Vec::from_iter(attributes.iter().zip(0..).map(|(port, at)| {
            let attribute = vk::VertexInputAttributeDescription::default().location(port.location);
            attribute.format(format(port.scalar)).offset(at * ATTRIBUTE_BYTES)
        }));
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(
            match interface.draws_points {
                true => vk::PrimitiveTopology::POINT_LIST,
                false => vk::PrimitiveTopology::TRIANGLE_LIST,
            },
        );
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let needs_samples = has(BuiltIn::SampleMask)
            || interface.capabilities.contains(&Capability::SampleRateShading);
        let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(
            if needs_samples { vk::SampleCountFlags::TYPE_4 } else { vk::SampleCountFlags::TYPE_1 },
        );
        // With depth written, a shader that only discards is still needed.
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::LESS);

        let count = colours.iter().map(|port| port.location + 1).max().unwrap_or(0);
        let formats = Vec::from_iter((0..count).map(|location| {
            let port = colours.iter().find(|port| port.location == location);
            port.map_or(vk::Format::UNDEFINED, |port| format(port.scalar))
        }));
        let target = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)
            .blend_enable(interface.has_second_source)
            .src_color_blend_factor(vk::BlendFactor::SRC1_COLOR)
            .src_alpha_blend_factor(vk::BlendFactor::SRC1_ALPHA);
        let targets = vec![target; formats.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .view_mask(if has(BuiltIn::ViewIndex) { 0b11 } else { 0 })
            .color_attachment_formats(&formats)
            .depth_attachment_format(vk::Format::D32_SFLOAT);

        let info = vk::GraphicsPipelineCreateInfo::default()
            .flags(FLAGS)
            .stages(stages)
            .layout(self.layout)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .dynamic_state(&dynamic)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .push_next(&mut rendering);
        // SAFETY: `info` borrows all that it points to, and its state is read from the modules.
        let made =
            unsafe { self.device.create_graphics_pipelines(Default::default(), &[info], None) };
        self.pipeline = made.map_err(|(_, code)| code)?[0];
        Ok(())
    }
}

impl Drop for Objects<'_> {
    fn drop(&mut self) {
        // SAFETY: each is this device's or null, and none was ever used in a command.
        unsafe {
            self.device.destroy_pipeline(self.pipeline, None);
            self.device.destroy_pipeline_layout(self.layout, None);
            self.sets.iter().for_each(|it| self.device.destroy_descriptor_set_layout(*it, None));
            self.modules.iter().for_each(|it| self.device.destroy_shader_module(*it, None));
        }
    }
}

fn flag(stage: Stage) -> vk::ShaderStageFlags {
    match stage {
        Stage::Compute => vk::ShaderStageFlags::COMPUTE,
        Stage::Fragment => vk::ShaderStageFlags::FRAGMENT,
        Stage::Vertex => vk::ShaderStageFlags::VERTEX,
    }
}

fn format(scalar: Scalar) -> vk::Format {
    match scalar {
        Scalar::Float => vk::Format::R32G32B32A32_SFLOAT,
        Scalar::Signed => vk::Format::R32G32B32A32_SINT,
        Scalar::Unsigned => vk::Format::R32G32B32A32_UINT,
    }
}
