//! naga's HLSL and GLSL through glslang, and its SPIR-V through spirv-opt, on the evaluator.

use fp64_lab_evaluator::{Fma, LongShift, Program, Semantics};
use fp64_lab_kernel::{Backend, Code, EntryJob, Fault, IMMEDIATE_BINDING, Stage};
use fp64_lab_khronos::{
    GLSLANG_VERSION, IMMEDIATES_BLOCK, SPIRV_TOOLS_VERSION, Tool, glsl_for_running,
    hlsl_for_running, is_harmless, lacked_hlsl, misread_hlsl,
};
use fp64_lab_results::Target;
use fp64_lab_translate::{Dialect, Translation};

use super::variants::{self, Variant};
use crate::row::Found;
use crate::{Compiler, EntryTask, Executor, FrontEnd, Row, Runner, Task, Tools};

/// HLSL, with `mad` read both ways.
pub(super) const HLSL: Row = Row {
    translator: FrontEnd::UnderTest,
    compiler: Compiler::Of(Backend::Hlsl),
    executor: Executor::Evaluator,
    default_variants: None,
    exact_variants: &["fused"],
    only_on: None,
    ci_packages: &[],
    nightly: false,
    remedy: "it is built in",
    find: find_hlsl,
};

/// Desktop GLSL, and GLSL ES 3.00.
pub(super) const GLSL: Row = Row {
    translator: FrontEnd::UnderTest,
    compiler: Compiler::Of(Backend::Glsl),
    executor: Executor::Evaluator,
    default_variants: None,
    exact_variants: &["desktop"],
    only_on: None,
    ci_packages: &[],
    nightly: false,
    remedy: "it is built in",
    find: find_glsl,
};

/// SPIR-V after the passes of `spirv-opt -O`.
pub(super) const SPIRV: Row = Row {
    translator: FrontEnd::UnderTest,
    compiler: Compiler::Of(Backend::Spirv),
    executor: Executor::Evaluator,
    default_variants: None,
    exact_variants: &[],
    only_on: None,
    ci_packages: &[],
    nightly: false,
    remedy: "it is built in",
    find: find_spirv,
};

fn find_hlsl(_: &Row, target: Target, tools: &Tools) -> Found {
    let unfused = Semantics { fma: Fma::Unfused, ..Semantics::default() };
    let variants = [(Some("fused"), Semantics::default()), (Some("unfused"), unfused)];
    Ok(through(Dialect::Hlsl, &variants, &target, tools))
}

fn find_glsl(_: &Row, target: Target, tools: &Tools) -> Found {
    let es = Semantics { long_shift: LongShift::Zero, ..Semantics::default() };
    let mut runners =
        through(Dialect::Glsl, &[(Some("desktop"), Semantics::default())], &target, tools);
    if !tools.translator.is_command() {
        runners.extend(through(Dialect::GlslEs300, &[(Some("es300"), es)], &target, tools));
    }
    Ok(runners)
}

fn find_spirv(_: &Row, target: Target, tools: &Tools) -> Found {
    Ok(through(Dialect::Spirv, &[(None, Semantics::default())], &target, tools))
}

/// A runner for each way of reading what the tool for `dialect` makes.
fn through(
    dialect: Dialect,
    variants: &[(Option<&str>, Semantics)],
    target: &Target,
    tools: &Tools,
) -> Vec<Box<dyn Runner>> {
    let version = if dialect == Dialect::Spirv { SPIRV_TOOLS_VERSION } else { GLSLANG_VERSION };
    let target = Target { compiler: Some(version.to_owned()), ..target.clone() };
    let variants = variants
        .iter()
        .map(|&(name, semantics)| Variant { name: name.map(str::to_owned), semantics });
    let (tools, entry_tools) = (tools.clone(), tools.clone());
    variants::runners(
        &target,
        variants,
        move |task| lower_kernel(&tools, task, dialect),
        move |task| lower_entry_point(&entry_tools, task, dialect),
    )
}

fn lower_kernel(tools: &Tools, task: &Task, dialect: Dialect) -> Result<Program, Fault> {
    let stage = if dialect == Dialect::GlslEs300 { Stage::Fragment } else { Stage::Compute };
    let code = tools.translator.translate(task, stage, dialect)?;
    Ok(Program::lower_kernel(&spirv(tools, &code, stage, dialect)?, task.job.kernel.language)?)
}

fn lower_entry_point(tools: &Tools, task: &EntryTask, dialect: Dialect) -> Result<Program, Fault> {
    let stage = task.job.stage;
    if (dialect, stage) == (Dialect::GlslEs300, Stage::Compute) {
        return Err(Fault::Unsupported("GLSL ES 3.00 has no compute shaders".to_owned()));
    }
    let code = for_running(tools.translator.translate_entry(task, dialect)?, &task.job, dialect)?;
    let program = Program::lower_entry_point(&spirv(tools, &code, stage, dialect)?)?;
    let is_glsl = matches!(dialect, Dialect::Glsl | Dialect::GlslEs300);
    Ok(if is_glsl && stage == Stage::Vertex { program.without_gl_clip_space() } else { program })
}

/// An entry point's code, with what wgpu would supply by name put where the evaluator finds it.
fn for_running(
    mut code: Translation,
    job: &EntryJob,
    dialect: Dialect,
) -> Result<Translation, Fault> {
    let Code::Text(text) = &mut code.code else { return Ok(code) };
    if dialect == Dialect::Hlsl {
        if text.contains("NagaExternalTextureParams") {
            let why = "naga's HLSL reads an external texture's planes, which a job does not have";
            return Err(Fault::Uncovered(why.to_owned()));
        }
        *text = hlsl_for_running(text, Program::DEMOTION);
        return Ok(code);
    }
    let has_own_layout = || ["@size", "@align"].iter().any(|name| job.source.contains(name));
    if job.binding_index(IMMEDIATE_BINDING).is_some() {
        if dialect == Dialect::GlslEs300 || has_own_layout() {
            let why = "immediates that no GLSL block can hold in their layout";
            return Err(Fault::Uncovered(why.to_owned()));
        }
        code.bindings.insert(IMMEDIATES_BLOCK.to_owned(), IMMEDIATE_BINDING);
    }
    *text = glsl_for_running(text);
    Ok(code)
}

/// What the Khronos tool for a dialect makes of a translation.
fn spirv(
    tools: &Tools,
    code: &Translation,
    stage: Stage,
    dialect: Dialect,
) -> Result<Vec<u32>, Fault> {
    match dialect {
        Dialect::Hlsl | Dialect::Hlsl6 => hlsl_to_spirv(tools, code, stage),
        Dialect::Glsl | Dialect::GlslEs300 => tools.compilers.glsl_to_spirv(code, stage),
        _ => tools.compilers.optimize(code.words().unwrap_or_default()),
    }
}

/// glslang's reading of HLSL. Its own lacks and mistakes are not held against the translator.
fn hlsl_to_spirv(tools: &Tools, code: &Translation, stage: Stage) -> Result<Vec<u32>, Fault> {
    let text = code.text().unwrap_or_default();
    if let Some(why) = misread_hlsl(text) {
        return Err(Fault::Uncovered(why));
    }
    match tools.compilers.validate(Backend::Hlsl, stage, code) {
        Err(Fault::Failed(why)) if is_harmless(&why) => {
            tools.compilers.for_counting(Backend::Hlsl, stage, code)
        }
        Err(Fault::Failed(why)) if why.starts_with(&Tool::SpirvVal.to_string()) => {
            Err(Fault::Uncovered(format!("glslang made invalid SPIR-V of the HLSL: {why}")))
        }
        Err(refusal @ Fault::Failed(_)) => Err(lacked_hlsl(text).map_or(refusal, Fault::Uncovered)),
        outcome => outcome,
    }
}
