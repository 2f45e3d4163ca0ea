//! The functions of a GLSL shader, and its `main` as one more.

use std::path::Path;

use anyhow::Result;
use fp64_lab_call::glsl_functions;
use fp64_lab_check::{LaneCall, Unit};
use fp64_lab_glsl::{Function, Glsl};
use fp64_lab_kernel::Fault;
use fp64_lab_source::ShaderText;
use rayon::prelude::*;

use crate::commands::glsl_call::GlslCall;
use crate::lab::Lab;

/// The units of a shader: those of a name, or else all.
pub(super) fn units(
    lab: &Lab,
    file: &Path,
    text: &ShaderText,
    only: Option<&str>,
) -> Result<Vec<Unit>> {
    let glsl = GlslCall::read(lab, text)?.at_high_precision()?;
    let functions = match only {
        Some(name) => glsl_functions(&glsl, name)?,
        None => glsl.functions.iter().collect(),
    };
    Ok(functions.into_par_iter().map(|function| unit(lab, file, &glsl, function)).collect())
}

fn unit(lab: &Lab, file: &Path, glsl: &Glsl, function: &Function) -> Unit {
    let has_overloads = glsl.functions.iter().filter(|x| x.name == function.name).count() > 1;
    let name = if has_overloads { function.signature() } else { function.name.clone() };
    let is_entry_point = function.name == "main";
    let call = if is_entry_point {
        GlslCall::of_main(lab, glsl)
    } else {
        GlslCall::of(lab, glsl, function)
    };
    let call =
        call.map(|GlslCall { kernel, call, globals, .. }| LaneCall { kernel, call, globals });
    let lack = |why: anyhow::Error| Fault::Unsupported(why.to_string().lines().take(1).collect());
    let place = glsl.as_used.locate(function.name_span.start);
    let file = place.as_ref().map_or(file, |place| &place.file).to_owned();
    let mut unit = Unit::of_function(file, name, call.map_err(lack));
    (unit.line, unit.is_entry_point) = (place.map(|place| place.line), is_entry_point);
    unit
}
