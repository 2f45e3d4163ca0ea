//! Counts what a translator wrote, and finds its calls in the source.

use fp64_lab_kernel::{Backend, Fault, Language, Stage};
use fp64_lab_source::{LineStarts, Source};
use fp64_lab_translate::{Shader, Translation};

use crate::{Breakdown, CallGraph, analyse_msl, analyse_spirv};

/// Compiles HLSL or GLSL to SPIR-V without inlining it, as glslang does.
pub type Compile<'a> = &'a (dyn Fn(Backend, Stage, &Translation) -> Result<Vec<u32>, Fault> + Sync);

/// Counts the functions of one back end's code.
pub fn call_graph(
    compile: Compile,
    backend: Backend,
    stage: Stage,
    translation: &Translation,
) -> Result<CallGraph, Fault> {
    let graph = match (translation.words(), backend) {
        (Some(words), _) => analyse_spirv(words),
        (None, Backend::Msl) => analyse_msl(translation.text().unwrap_or_default()),
        (None, _) => analyse_spirv(&compile(backend, stage, translation)?),
    };
    graph.map_err(Fault::failed)
}

/// An entry point's graph, in which each call has the line of its WGSL.
pub fn lined_graph(shader: &Shader, entry_point: &str) -> Option<CallGraph> {
    analyse_spirv(&shader.spirv_with_lines(entry_point).ok()?).ok()
}

/// Finds breakdowns' call sites in `source`, which starts the shader that `lined` is of.
pub fn locator(
    lined: Option<&CallGraph>,
    source: &Source,
    language: Language,
) -> impl Fn(&mut Breakdown) {
    let starts = LineStarts::new(source.text());
    move |breakdown| {
        let Some(lined) = lined else { return };
        breakdown.locate(lined, |line, column| {
            // Only the tokens of expanded GLSL have a place in the file, and not the space before them.
            let indent = if language == Language::Glsl { column.saturating_sub(1) } else { 0 };
            source.locate(starts.start(line as usize)? + indent as usize)
        });
    }
}
