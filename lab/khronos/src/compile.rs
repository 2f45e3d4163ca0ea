//! HLSL and GLSL to SPIR-V.

use std::collections::BTreeMap;
use std::ffi::CString;

use fp64_lab_glsl::{Refusal, is_later_name};
use fp64_lab_kernel::Stage;

use crate::ffi::Unit;
use crate::{Error, Language, Tool, bindings, hlsl, spirv, stack};

/// Validates `source`, and gives valid SPIR-V that keeps its functions, names and operations.
///
/// Nothing is inlined or optimised, although glslang folds expressions of literals. GLSL's entry
/// point is always `main`.
///
/// - An HLSL resource's binding is its register number, and its set is its space.
/// - A GLSL resource keeps its `binding`, or gets a free one. In ES 3.00, which cannot state one,
///   naga's `_group_0_binding_N` gets `N`.
/// - GLSL's loose uniforms become members of the block [`LOOSE_UNIFORMS`](crate::LOOSE_UNIFORMS).
/// - Inputs and outputs keep their `location`, or are numbered as they are declared.
///
/// [`bindings`](crate::bindings()) lists the outcome, and [`rebind`](crate::rebind) changes it.
pub fn compile(
    source: &str,
    language: Language,
    stage: Stage,
    entry_point: &str,
) -> Result<Vec<u32>, Error> {
    let words = compile_for_counting(source, language, stage, entry_point)?;
    let form = match language {
        Language::Hlsl => spirv::Form::Unlegalised,
        Language::Glsl => spirv::Form::Legal,
    };
    spirv::validate(&words, form)?;
    Ok(words)
}

/// As [`compile`], with an `OpLine` for each line of GLSL, and with the binding numbers that
/// `numbers` gives to blocks and samplers by name.
pub fn compile_glsl_with_lines(
    source: &str,
    stage: Stage,
    numbers: &BTreeMap<String, u32>,
) -> Result<Vec<u32>, Error> {
    let words = generate(source, Language::Glsl, stage, "main", true)?;
    let words = bindings::rebind(&words, |resource| numbers.get(&resource.name).copied())?;
    spirv::validate_spirv(&words)?;
    Ok(words)
}

/// The [`Compile`](fp64_lab_glsl::Compile) that runs glslang in this process.
///
/// Its SPIR-V is for analysis, and is not validated.
pub fn compile_lifted(source: &str, stage: Stage) -> Result<Vec<u32>, Refusal> {
    let compile = || {
        stack::check_depth(source)?;
        let (source, language) = (&c_string(source, "the source")?, Language::Glsl);
        let unit = Unit {
            source,
            language,
            stage,
            entry_point: c"main",
            keep_uncalled: true,
            lines: true,
        };
        stack::with_deep_stack(|| unit.generate(None))
    };
    compile().map_err(|Error { line, message, .. }| Refusal { line, message })
}

/// Validates `source` as [`compile`] does, but not the SPIR-V, which no driver may be given.
///
/// glslang mistypes some valid HLSL, such as a signed atomic on a buffer. Its size is still right.
pub fn compile_for_counting(
    source: &str,
    language: Language,
    stage: Stage,
    entry_point: &str,
) -> Result<Vec<u32>, Error> {
    generate(source, language, stage, entry_point, false)
}

fn generate(
    source: &str,
    language: Language,
    stage: Stage,
    entry_point: &str,
    lines: bool,
) -> Result<Vec<u32>, Error> {
    stack::check_depth(source)?;
    let unit = Unit {
        source: &c_string(source, "the source")?,
        language,
        stage,
        entry_point: &c_string(entry_point, "the entry point's name")?,
        keep_uncalled: false,
        lines,
    };
    stack::with_deep_stack(|| match language {
        Language::Hlsl => compile_hlsl(unit, source, entry_point),
        Language::Glsl if entry_point == "main" => compile_glsl(unit, source),
        Language::Glsl => {
            let message = format!("a GLSL entry point is named `main`, not `{entry_point}`");
            Err(Error::new(Tool::Glslang, message))
        }
    })
}

fn compile_hlsl(unit: Unit<'_>, source: &str, entry_point: &str) -> Result<Vec<u32>, Error> {
    let respelt = hlsl::respell(source);
    let source = &c_string(&respelt.source, "the source")?;
    let unit = Unit { source, keep_uncalled: respelt.has_global_calls, ..unit };
    unit.generate(None).map_err(|error| {
        if error.message.ends_with("Entry point not found") {
            return Error::new(Tool::Glslang, format!("no function is named `{entry_point}`"));
        }
        error
    })
}

fn compile_glsl(unit: Unit<'_>, source: &str) -> Result<Vec<u32>, Error> {
    unit.check()?;
    if is_es_300(source) {
        // glslang writes SPIR-V only from ES 3.10 on.
        let source = &c_string(&with_es_300_names(source), "the source")?;
        let words = bindings::rebind_as_naga_named(&Unit { source, ..unit }.generate(Some(310))?)?;
        return bindings::relocate_as_naga_named(&words);
    }
    unit.generate(None)
}

/// Hides the macros that tell Vulkan's ES 3.10 from WebGL2, so that `#if` takes a browser's branch,
/// and respells the author's names that ES 3.10 has taken, such as `fma`.
fn with_es_300_names(source: &str) -> String {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let pieces = source.split_inclusive(|c| !is_name(c)).flat_map(|piece| {
        let (name, rest) = piece.split_at(piece.find(|c| !is_name(c)).unwrap_or(piece.len()));
        match name {
            "__VERSION__" => ["", "300", rest],
            "VULKAN" | "GL_SPIRV" => ["fp64_lab_", name, rest],
            _ if is_later_name(name) => ["fp64_lab_", name, rest],
            _ => ["", name, rest],
        }
    });
    pieces.collect()
}

/// ES requires `#version` to be on the first line.
fn is_es_300(source: &str) -> bool {
    let words = source.trim_start().trim_start_matches('#').split_whitespace();
    words.take(2).eq(["version", "300"])
}

fn c_string(text: &str, what: &str) -> Result<CString, Error> {
    CString::new(text).map_err(|_| Error::new(Tool::Glslang, format!("{what} holds a zero byte")))
}
