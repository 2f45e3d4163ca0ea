//! naga's HLSL and GLSL through glslang, and its SPIR-V through spirv-opt, on the evaluator.

use fp64_lab_evaluator::{Fma, LongShift, Program, Semantics};
use fp64_lab_kernel::{Backend, Fault, Stage};
use fp64_lab_khronos::{GLSLANG_VERSION, SPIRV_TOOLS_VERSION};
use fp64_lab_results::Target;
use fp64_lab_translate::Dialect;

use super::variants::{self, Variant};
use crate::row::Found;
use crate::{Compiler, Executor, FrontEnd, Row, Runner, Task, Tools};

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
    runners.extend(through(Dialect::GlslEs300, &[(Some("es300"), es)], &target, tools));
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
    let tools = tools.clone();
    variants::runners(&target, variants, move |task| {
        Program::lower(&spirv(&tools, task, dialect)?).map_err(Fault::failed)
    })
}

/// What the Khronos tool for a dialect makes of a kernel.
fn spirv(tools: &Tools, task: &Task, dialect: Dialect) -> Result<Vec<u32>, Fault> {
    let stage = if dialect == Dialect::GlslEs300 { Stage::Fragment } else { Stage::Compute };
    let code = tools.translator.translate(task, stage, dialect)?;
    match dialect {
        Dialect::Hlsl => tools.compilers.validate(Backend::Hlsl, stage, &code),
        Dialect::Glsl | Dialect::GlslEs300 => tools.compilers.glsl_to_spirv(&code, stage),
        _ => tools.compilers.optimize(code.words().unwrap_or_default()),
    }
}
