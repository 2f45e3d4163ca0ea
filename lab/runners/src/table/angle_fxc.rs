//! GLSL ES through ANGLE and Microsoft's FXC, as in WebGL2 on Windows, and then on the evaluator.

use fp64_lab_kernel::{Backend, Fault, Stage};
use fp64_lab_results::Target;
use fp64_lab_translate::Dialect;

use super::{fxc, variants};
use crate::row::Found;
use crate::{Compiler, EntryTask, Executor, FrontEnd, Row, Task, Tools};

/// A GLSL library as it is written, and a WGSL one as naga's GLSL ES 3.00.
pub(super) const ROW: Row = Row {
    translator: FrontEnd::UnderTest,
    compiler: Compiler::Of(Backend::Glsl),
    executor: Executor::Evaluator,
    default_variants: None,
    exact_variants: &[],
    only_on: None,
    ci_packages: &[],
    nightly: false,
    remedy: fxc::ROW.remedy,
    find,
};

fn find(_: &Row, target: Target, tools: &Tools) -> Found {
    let fxc = fxc::open(tools)?;
    let compiler = Some(format!("{}, {}", fp64_lab_angle::VERSION, fxc.version()));
    let tools = tools.clone();
    let compile = move |task: &Task| {
        let glsl = tools.translator.translate(task, Stage::Fragment, Dialect::GlslEs300)?;
        let hlsl = tools.compilers.translate_glsl(&glsl, Stage::Fragment, Backend::Hlsl)?;
        let compiled = fxc.compile_as_angle(hlsl.text().unwrap_or_default(), Stage::Fragment)?;
        Ok(fp64_lab_fxc::lower_pixel_shader(&compiled.disassembly, &hlsl.bindings)?)
    };
    // ANGLE's HLSL for a vertex or fragment shader is finished only when it links a program.
    let compile_entry = |_: &EntryTask| {
        Err(Fault::Unsupported("it runs functions, and not entry points".to_owned()))
    };
    Ok(variants::runners(&Target { compiler, ..target }, fxc::readings(""), compile, compile_entry))
}
