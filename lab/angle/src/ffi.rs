//! One run of the translator, with the options and limits of Chromium's WebGL on Direct3D 11.
//!
//! mozangle's safe wrapper cannot ask for HLSL.

#![expect(unsafe_code, reason = "calls mozangle's C interface")]

use std::ffi::{CStr, CString, c_int};
use std::sync::{LazyLock, Mutex, PoisonError};

use fp64_lab_kernel::Stage;
use mozangle::shaders::{BuiltInResources, ffi, initialize};

use crate::Error;

const GL_FRAGMENT_SHADER: u32 = 0x8b30;
const GL_VERTEX_SHADER: u32 = 0x8b31;

/// What ANGLE passes for every WebGL shader, and the one rewrite that it makes for every D3D11
/// device. Its workarounds for one vendor's drivers are left off.
const OPTIONS: ffi::ShCompileOptions = ffi::SH_OBJECT_CODE
    | ffi::SH_VARIABLES
    | ffi::SH_EMULATE_GL_DRAW_ID
    | ffi::SH_INIT_GL_POSITION
    | ffi::SH_LIMIT_CALL_STACK_DEPTH
    | ffi::SH_LIMIT_EXPRESSION_COMPLEXITY
    | ffi::SH_ENFORCE_PACKING_RESTRICTIONS
    | ffi::SH_EXPAND_SELECT_HLSL_INTEGER_POW_EXPRESSIONS;

/// Whether the translator started. The lock covers its caches, which threads share.
static STARTED: LazyLock<Mutex<bool>> = LazyLock::new(|| Mutex::new(initialize().is_ok()));

/// The limits of feature level 11, with WebGL's extensions to the language.
fn resources() -> BuiltInResources {
    BuiltInResources {
        MaxVertexAttribs: 16,
        MaxVertexUniformVectors: 4096,
        MaxFragmentUniformVectors: 1024,
        MaxVaryingVectors: 30,
        MaxVertexOutputVectors: 30,
        MaxFragmentInputVectors: 30,
        MaxVertexTextureImageUnits: 16,
        MaxTextureImageUnits: 16,
        MaxCombinedTextureImageUnits: 32,
        MaxDrawBuffers: 8,
        FragmentPrecisionHigh: 1,
        OES_standard_derivatives: 1,
        EXT_draw_buffers: 1,
        EXT_frag_depth: 1,
        EXT_shader_texture_lod: 1,
        ANGLE_multi_draw: 1,
        ..BuiltInResources::default()
    }
}

/// The translator's HLSL, with its gaps.
pub(crate) fn translate(glsl: &str, stage: Stage) -> Result<String, Error> {
    let kind = match stage {
        Stage::Vertex => GL_VERTEX_SHADER,
        Stage::Fragment => GL_FRAGMENT_SHADER,
        Stage::Compute => return Err(Error::new("WebGL has no compute shaders")),
    };
    let source = CString::new(glsl).map_err(|_| Error::new("the source holds a zero byte"))?;
    let started = STARTED.lock().unwrap_or_else(PoisonError::into_inner);
    let no_start = || Error::new("could not start");
    if !*started {
        return Err(no_start());
    }
    // Only WebGL 1 lets ES 1.00 write several colours.
    let spec = match glsl.trim_start_matches('#').split_whitespace().take(2).eq(["version", "300"])
    {
        true => ffi::ShShaderSpec::SH_WEBGL2_SPEC as c_int,
        false => ffi::ShShaderSpec::SH_WEBGL_SPEC as c_int,
    };
    let output = ffi::ShShaderOutput::SH_HLSL_4_1_OUTPUT as c_int;
    // SAFETY: the translator is initialised, and this thread holds its lock. The code and the log
    // belong to the handle, and are copied before it is destroyed.
    unsafe {
        let handle = ffi::GLSLangConstructCompiler(kind, spec, output, &resources());
        if handle.is_null() {
            return Err(no_start());
        }
        let text = |string| CStr::from_ptr(string).to_string_lossy().into_owned();
        let outcome = match ffi::GLSLangCompile(handle, &source.as_ptr(), 1, OPTIONS) {
            0 => Err(Error::from_log(&text(ffi::GLSLangGetInfoLog(handle)))),
            _ => Ok(text(ffi::GLSLangGetObjectCode(handle))),
        };
        ffi::GLSLangDestructCompiler(handle);
        outcome
    }
}
