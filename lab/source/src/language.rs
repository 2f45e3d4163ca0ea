//! Tells a shader's language and stage from its file's name, or else from its text.

use std::path::Path;

use fp64_lab_kernel::{Language, Stage};

use crate::{Diagnostic, wgsl_tokens};

/// A language that the lab does not read.
struct Foreign {
    name: &'static str,
    extensions: &'static [&'static str],
    /// Runs of tokens that WGSL and GLSL ES do not have.
    marks: &'static [&'static str],
    /// How to get a language that the lab does read.
    advice: &'static str,
}

const FROM_SPIRV: &str = "convert it with `naga IN.spv OUT.wgsl`, or name its WGSL or GLSL source";

/// The order matters for text: Slang and MSL also have HLSL's `float4`.
const FOREIGN: [Foreign; 8] = [
    Foreign {
        name: "MSL",
        extensions: &["metal", "msl"],
        marks: &["include < metal_stdlib", "using namespace metal"],
        advice: "name the WGSL or GLSL that it was made from, or port the functions that matter",
    },
    Foreign {
        name: "Slang",
        extensions: &["slang"],
        marks: &["[ shader ("],
        advice: "convert it with `slangc IN.slang -target wgsl -o OUT.wgsl`",
    },
    Foreign {
        name: "HLSL",
        extensions: &["hlsl", "hlsli", "fx", "fxh", "cginc", "usf", "ush"],
        marks: &[": SV_Position", ": SV_Target", ": SV_TARGET", "[ numthreads (", ": register ("],
        advice: "convert it with `slangc IN.hlsl -target wgsl -o OUT.wgsl`, or name the WGSL or \
                 GLSL that it was made from",
    },
    Foreign { name: "SPIR-V", extensions: &["spv", "spirv"], marks: &[], advice: FROM_SPIRV },
    Foreign {
        name: "SPIR-V assembly",
        extensions: &["spvasm"],
        marks: &["OpCapability Shader"],
        advice: "assemble it with `spirv-as`, then convert it with `naga IN.spv OUT.wgsl`",
    },
    Foreign {
        name: "GLSL for a stage that WebGL does not have",
        extensions: &["comp", "geom", "tesc", "tese", "mesh", "task", "rgen", "rchit", "rmiss"],
        marks: &[],
        advice: "a compute shader can be converted with `naga IN.comp OUT.wgsl`",
    },
    Foreign {
        name: "OpenCL C or CUDA",
        extensions: &["cl", "cu", "cuh"],
        marks: &["__kernel void", "__global__ void"],
        advice: "port the functions that matter",
    },
    Foreign {
        name: "an engine's own shading language",
        extensions: &["gdshader", "shader", "sksl", "osl"],
        marks: &["shader_type spatial", "shader_type canvas_item", "CGPROGRAM", "HLSLPROGRAM"],
        advice: "name the WGSL or GLSL that the engine makes of it",
    },
];

impl Foreign {
    fn refusal(&self, path: &Path) -> Diagnostic {
        let (file, Self { name, advice, .. }) = (path.display(), self);
        Diagnostic::new(format!("{file} is {name}, and the lab reads WGSL and GLSL ES; {advice}"))
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The stage in a name such as `a.vert` or `a.fragment.glsl`.
pub fn stage_of_name(path: &Path) -> Option<Stage> {
    match extension(path).as_str() {
        "vert" | "vertex" | "vs" | "vsh" => Some(Stage::Vertex),
        "frag" | "fragment" | "fs" | "fsh" => Some(Stage::Fragment),
        "glsl" => stage_of_name(&path.with_extension("")),
        _ => None,
    }
}

/// The language that a file's name tells, if it tells one. One that is not read is an error.
pub fn language_of_name(path: &Path) -> Result<Option<Language>, Diagnostic> {
    match extension(path).as_str() {
        "wgsl" | "wesl" => Ok(Some(Language::Wgsl)),
        "glsl" | "essl" => Ok(Some(Language::Glsl)),
        _ if stage_of_name(path).is_some() => Ok(Some(Language::Glsl)),
        other => match FOREIGN.iter().find(|foreign| foreign.extensions.contains(&other)) {
            Some(foreign) => Err(foreign.refusal(path)),
            None => Ok(None),
        },
    }
}

/// The language of a text that `path` names. Text with no sign of any other is taken for WGSL.
pub fn language_of_text(path: &Path, text: &str) -> Result<Language, Diagnostic> {
    let tokens: Vec<&str> = wgsl_tokens(text).map(|(_, token)| token).collect();
    let is_word = |token: &str| token.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let has = |mark: &str| {
        let mark: Vec<&str> = mark.split(' ').collect();
        tokens.windows(mark.len()).any(|run| run == mark)
    };
    if tokens.windows(3).any(|run| matches!(run, ["fn", name, "("] if is_word(name))) {
        return Ok(Language::Wgsl);
    }
    let foreign = FOREIGN.iter().find(|foreign| foreign.marks.iter().any(|mark| has(mark)));
    // GLSL has HLSL's vector types only through a macro.
    let has_hlsl_vectors = ["float2", "float3", "float4"].into_iter().any(has)
        && !["vec2", "vec3", "vec4"].into_iter().any(has);
    let hlsl = || FOREIGN.iter().find(|foreign| has_hlsl_vectors && foreign.name == "HLSL");
    if let Some(foreign) = foreign.or_else(hlsl) {
        return Err(foreign.refusal(path));
    }
    let is_c_function = |run: &[&str]| {
        is_word(run[0])
            && is_word(run[1])
            && run[2] == "("
            && !["const_assert", "if", "ifdef", "elif", "else"].contains(&run[0])
    };
    let is_glsl =
        has("# version") || has("precision highp") || tokens.windows(3).any(is_c_function);
    Ok(if is_glsl { Language::Glsl } else { Language::Wgsl })
}
