//! Hands a GLSL kernel to a GL driver as it is, since naga cannot read GLSL ES.

use fp64_lab_kernel::{Kernel, ResourceKind, Stage};

use crate::gpu::Gpu;

/// The vertex and the fragment shader, given the kernel's `own` for `stage`.
pub(crate) fn modules(
    gpu: &Gpu,
    kernel: &Kernel,
    stage: Stage,
    own: String,
) -> [wgpu::ShaderModule; 2] {
    let mut sources = [Kernel::glsl_partner(stage, &own), own];
    let blocks = kernel.resources.iter().filter(|one| one.kind == ResourceKind::Uniform);
    // wgpu cannot assign blocks in code that it did not write. They start in slot 0, which suits
    // one; several need the `binding` qualifier of ES 3.10.
    if blocks.clone().count() > 1 {
        sources = sources.map(|source| source.replacen("#version 300 es", "#version 310 es", 1));
        for (slot, block) in blocks.enumerate() {
            for end in [' ', '\n', '{'] {
                let declaration = format!("uniform {}{end}", block.name);
                sources[1] = sources[1]
                    .replace(&declaration, &format!("layout(binding = {slot}) {declaration}"));
            }
        }
    }
    if stage == Stage::Vertex {
        sources.reverse();
    }
    sources.map(|source| {
        let main =
            wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (0, 0, 0) };
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            entry_points: vec![main].into(),
            glsl: Some(source.into()),
            ..Default::default()
        };
        #[expect(
            unsafe_code,
            reason = "glslang has validated the shader, and this is a worker process"
        )]
        unsafe {
            gpu.device.create_shader_module_passthrough(descriptor)
        }
    })
}
