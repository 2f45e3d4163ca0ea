//! Runs any shader's functions and entry points on each runner, against the reference.

mod generated;
mod reduce;

use std::path::Path;

use anyhow::{Result, bail};
use fp64_lab_call::{Caller, glsl_functions};
use fp64_lab_check::{
    Cases, Effort, LaneCall, Range, UNITS_AT_ONCE, Unit, Values, check, units_of_wgsl,
};
use fp64_lab_glsl::Glsl;
use fp64_lab_kernel::{Fault, contain_panic};
use fp64_lab_results::Check;
use fp64_lab_runners::Runner;
use fp64_lab_source::{Language, ShaderText};
pub use generated::{KNOWN_FAULTS_FOLDER, known_faults};

use super::glsl_call::GlslCall;
use crate::lab::Lab;
use crate::progress::Progress;

/// Checks shaders on some runners.
#[derive(Clone, Copy)]
pub struct Checker<'a> {
    /// The tools.
    pub lab: &'a Lab,
    /// The runners.
    pub runners: &'a [&'a dyn Runner],
    /// What the inputs are made from.
    pub seed: u64,
    /// Bounds on some of them.
    pub ranges: &'a [Range],
}

/// A shader's functions and entry points, with the values of their inputs.
pub struct Units {
    units: Vec<Unit>,
    values: Values,
}

impl Checker<'_> {
    /// The named function or entry point of a shader, or else all that it does not import.
    pub fn units(&self, file: &Path, text: &ShaderText, function: Option<&str>) -> Result<Units> {
        let units = match text.language {
            Language::Glsl => self.glsl_units(file, text, function)?,
            Language::Wgsl => {
                match contain_panic(|| Ok(Caller::new(&text.source, &text.defines))) {
                    Ok(caller) => units_of_wgsl(file, caller?, function)?,
                    Err(panic) => vec![Unit::unparsed(
                        file.into(),
                        function.unwrap_or_default().into(),
                        panic,
                    )],
                }
            }
        };
        Ok(Units { units, values: Values::new(text.source.text(), self.seed, self.ranges) })
    }

    fn glsl_units(&self, file: &Path, text: &ShaderText, only: Option<&str>) -> Result<Vec<Unit>> {
        let glsl = GlslCall::read(self.lab, text)?;
        let functions = match only {
            Some(name) => glsl_functions(&glsl, name)?,
            None => glsl.functions.iter().collect(),
        };
        Ok(functions.into_iter().map(|function| self.glsl_unit(file, &glsl, function)).collect())
    }

    fn glsl_unit(&self, file: &Path, glsl: &Glsl, function: &fp64_lab_glsl::Function) -> Unit {
        let has_overloads = glsl.functions.iter().filter(|x| x.name == function.name).count() > 1;
        let name = if has_overloads { function.signature() } else { function.name.clone() };
        let call = GlslCall::of(self.lab, glsl, function)
            .map(|GlslCall { kernel, call, globals, .. }| LaneCall { kernel, call, globals })
            .map_err(|why| {
                Fault::Unsupported(why.to_string().lines().next().unwrap_or_default().into())
            });
        let place = glsl.as_used.locate(function.name_span.start);
        let file = place.as_ref().map_or(file, |place| &place.file).to_owned();
        let mut unit = Unit::of_function(file, name, call);
        (unit.line, unit.is_entry_point) = (place.map(|place| place.line), function.name == "main");
        unit
    }

    /// Checks every unit of the shaders thoroughly.
    pub fn check(&self, shaders: &[Units]) -> Result<Check> {
        let all = || shaders.iter().flat_map(|shader| &shader.units);
        if let Some(idle) = self.ranges.iter().find(|range| !all().any(|unit| unit.takes(range))) {
            bail!("no parameter, attribute or uniform that is checked is called `{}`", idle.name);
        }
        let units = with_cases(shaders, Effort::THOROUGH);
        let (progress, mut whole) = (Progress::new("checking", units.len()), Check::default());
        for units in units.chunks(UNITS_AT_ONCE) {
            check(units, self.runners).into_iter().for_each(|part| whole.extend(part));
            progress.advance(units.len(), &units[0].0.file.to_string_lossy());
        }
        Ok(whole)
    }
}

fn with_cases(shaders: &[Units], effort: Effort) -> Vec<(&Unit, Cases<'_>)> {
    let each = shaders.iter().flat_map(|Units { units, values }| {
        units.iter().map(move |unit| (unit, Cases { values, effort, only: None }))
    });
    each.collect()
}
