//! The translators and compilers that counting calls, which this crate does not hold.

use fp64_lab_glsl::Refusal;
use fp64_lab_kernel::{Backend, Fault, Stage};
use fp64_lab_translate::{EntryPoint, Shader, Translation};

/// What writes each back end's code, and what reads it back as SPIR-V.
pub trait Translators: Sync {
    /// An entry point of WGSL on one back end.
    fn translate(
        &self,
        shader: &Shader,
        entry: &EntryPoint,
        backend: Backend,
    ) -> Result<Translation, Fault>;

    /// Compiles HLSL or GLSL to SPIR-V without inlining it, as glslang does.
    fn compile(
        &self,
        backend: Backend,
        stage: Stage,
        code: &Translation,
    ) -> Result<Vec<u32>, Fault>;

    /// The tools for GLSL ES, if there are any.
    fn for_glsl(&self) -> Option<&dyn GlslTranslators>;
}

/// What takes GLSL ES to the other back ends.
pub trait GlslTranslators: Sync {
    /// glslang, as [`fp64_lab_glsl::Compile`] calls for it.
    fn spirv(&self, lifted: &str, stage: Stage) -> Result<Vec<u32>, Refusal>;

    /// A whole shader as ANGLE's HLSL.
    fn hlsl(&self, glsl: &str, stage: Stage) -> Result<Translation, Refusal>;

    /// glslang's SPIR-V as MSL.
    fn msl(&self, spirv: &[u32]) -> Result<Translation, Fault>;

    /// The name of what writes one back end's code.
    fn name(&self, backend: Backend) -> &'static str;
}

/// The built-in naga, with no C++. Its SPIR-V is counted in place of its HLSL and GLSL.
#[derive(Clone, Copy, Debug)]
pub struct NagaAlone;

impl Translators for NagaAlone {
    fn translate(
        &self,
        shader: &Shader,
        entry: &EntryPoint,
        backend: Backend,
    ) -> Result<Translation, Fault> {
        let translation = shader.translate(&entry.name, backend.into());
        translation.map_err(|refusal| Fault::Untranslated(refusal.message))
    }

    fn compile(&self, _: Backend, _: Stage, _: &Translation) -> Result<Vec<u32>, Fault> {
        Err(Fault::failed("that takes glslang"))
    }

    fn for_glsl(&self) -> Option<&dyn GlslTranslators> {
        None
    }
}
