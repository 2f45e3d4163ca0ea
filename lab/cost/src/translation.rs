//! Counts what a translator wrote.

use fp64_lab_kernel::{Backend, Fault, Stage};
use fp64_lab_translate::{Shader, Translation};

use crate::{CallGraph, analyse_lined, analyse_msl, analyse_spirv};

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
    analyse_lined(&shader.spirv_with_lines(entry_point).ok()?, shader.text()).ok()
}
