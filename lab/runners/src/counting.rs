//! The tools, as the cost of a file needs them.

use fp64_lab_cost::{GlslTranslators, NagaAlone, Translators};
use fp64_lab_glsl::Refusal;
use fp64_lab_kernel::{Backend, Fault, Stage};
use fp64_lab_khronos::GLSLANG_VERSION;
use fp64_lab_msl::Uniforms;
use fp64_lab_translate::{EntryPoint, Layout, Shader, Translation};

use crate::{Compilers, Tools, Translator};

impl Translators for Tools {
    fn translate(
        &self,
        shader: &Shader,
        entry: &EntryPoint,
        backend: Backend,
    ) -> Result<Translation, Fault> {
        match (&self.translator, entry.stage) {
            (Translator::BuiltIn(Layout::Wgpu), _) => NagaAlone.translate(shader, entry, backend),
            (other, Some(stage)) => {
                other.translate_shader(shader, &entry.name, stage, backend.into())
            }
            (other, None) => {
                Err(Fault::Unsupported(format!("{} is not asked for this stage", other.name())))
            }
        }
    }

    fn compile(
        &self,
        backend: Backend,
        stage: Stage,
        code: &Translation,
    ) -> Result<Vec<u32>, Fault> {
        self.compilers.for_counting(backend, stage, code)
    }

    fn for_glsl(&self) -> Option<&dyn GlslTranslators> {
        Some(self.compilers.as_ref())
    }
}

impl GlslTranslators for Compilers {
    fn spirv(&self, lifted: &str, stage: Stage) -> Result<Vec<u32>, Refusal> {
        self.compile_lifted(lifted, stage)
    }

    fn hlsl(&self, glsl: &str, stage: Stage) -> Result<Translation, Refusal> {
        self.angle(glsl, stage, &Default::default())
    }

    fn msl(&self, spirv: &[u32]) -> Result<Translation, Fault> {
        self.spirv_to_msl(spirv, Uniforms::Repacked)
    }

    fn name(&self, backend: Backend) -> &'static str {
        match backend {
            Backend::Msl => fp64_lab_msl::TRANSLATOR,
            Backend::Hlsl => fp64_lab_angle::VERSION,
            Backend::Spirv => GLSLANG_VERSION,
            Backend::Glsl => "none",
        }
    }
}
