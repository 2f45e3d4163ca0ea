//! Runs any shader's functions and entry points on each runner, against the reference.

mod generated;
mod glsl;
mod known;
mod reduce;

use std::path::Path;

use anyhow::{Result, bail};
use fp64_lab_call::Caller;
use fp64_lab_check::{Cases, Effort, Range, UNITS_AT_ONCE, Unit, Values, check, units_of_wgsl};
use fp64_lab_kernel::{Fault, Job, Kernel, contain_panic};
use fp64_lab_results::{Check, Evidence, Target, Verdicts};
use fp64_lab_runners::{FrontEnd, Runner, RunnerName, Task};
use fp64_lab_source::{Language, ShaderText};
use fp64_lab_translate::BUILT_IN;
pub use known::{KNOWN_FAULTS_FOLDER, known_faults};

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

impl Units {
    /// Whether the shader has no function of its own.
    pub fn is_empty(&self) -> bool {
        self.units.is_empty()
    }

    /// Each unit, with its cases.
    pub(crate) fn with_cases(&self, effort: Effort) -> impl Iterator<Item = (&Unit, Cases<'_>)> {
        let cases = Cases { values: &self.values, effort, only: None };
        self.units.iter().map(move |unit| (unit, cases))
    }

    /// Whether a range names an input of any of them.
    pub(crate) fn take(&self, range: &Range) -> bool {
        self.units.iter().any(|unit| unit.takes(range))
    }
}

impl Checker<'_> {
    /// A known fault's `main` or `test`, or else all of its units. It may be one that naga refuses.
    pub(crate) fn units_of_fault(&self, fault: &fp64_lab_check::KnownFault) -> Result<Units> {
        let declared = |name: &&str| fault.wgsl.contains(&format!("fn {name}("));
        let flat = reduce::Flat { text: fault.wgsl.clone(), glsl: None };
        self.units_of(&flat, ["main", "test"].into_iter().find(declared))
    }

    /// The named function or entry point of a shader, or else all that it does not import.
    pub fn units(&self, file: &Path, text: &ShaderText, function: Option<&str>) -> Result<Units> {
        let units = match text.language {
            Language::Glsl => glsl::units(self.lab, file, text, function)?,
            Language::Wgsl => self.wgsl_units(file, text, function)?,
        };
        Ok(Units { units, values: Values::new(text.source.text(), self.seed, self.ranges) })
    }

    /// A shader that naga refuses is an error, unless Tint is among the runners and takes it.
    fn wgsl_units(&self, file: &Path, text: &ShaderText, only: Option<&str>) -> Result<Vec<Unit>> {
        let unparsed = |why| Unit::unparsed(file.into(), only.unwrap_or_default().into(), why);
        Ok(match contain_panic(|| Ok(Caller::new(&text.source, &text.defines))) {
            Ok(Ok(caller)) => units_of_wgsl(file, caller, only)?,
            Ok(Err(refusal)) if self.tint_accepts(&reduce::Flat::of(text)?.text) == Some(true) => {
                let mut unit = unparsed(Fault::Untranslated(refusal.message));
                if let Some(place) = refusal.location {
                    (unit.file, unit.line) = (place.file, Some(place.line));
                }
                vec![unit]
            }
            Ok(Err(refusal)) => return Err(refusal.into()),
            Err(panic) => vec![unparsed(panic)],
        })
    }

    /// Whether the front end that is not naga's takes a WGSL text, if it is among the runners.
    fn tint_accepts(&self, wgsl: &str) -> Option<bool> {
        let front_end =
            |runner: &dyn Runner| Some(RunnerName::of(runner.target())?.row().translator);
        let tint =
            self.runners.iter().find(|runner| front_end(**runner) == Some(FrontEnd::Browser))?;
        match tint.run(&Task::new(Job::new(Kernel::over(wgsl), [[0; 0]]))) {
            Ok(_) => Some(true),
            Err(Fault::Failed(_)) => Some(false),
            Err(_) => None,
        }
    }

    /// Refuses to call a check a success when what was asked for compared nothing.
    ///
    /// `each` says that every runner must have. Otherwise one real compiler must, since `strict` and
    /// `fast-math` read the same code as the reference.
    pub fn require_evidence(&self, verdicts: &Verdicts, each: bool) -> Result<()> {
        let targets = || self.runners.iter().map(|runner| runner.target());
        if let Some(idle) = targets().find(|target| each && !verdicts.has_judged(&target.runner)) {
            bail!("nothing was checked on `{}`: it skipped every function", idle.runner);
        }
        let translator = self.lab.tools.translator.name();
        let counts = |target: &&Target| match translator {
            BUILT_IN => each || target.evidence >= Evidence::Compiler,
            other => target.translator == other,
        };
        if !targets().filter(counts).any(|target| verdicts.has_judged(&target.runner)) {
            bail!("nothing was checked: no compiler ran code from {translator} and gave a result");
        }
        Ok(())
    }

    /// Checks every unit of the shaders thoroughly.
    pub fn check(&self, shaders: &[Units]) -> Result<Check> {
        let all = || shaders.iter().flat_map(|shader| &shader.units);
        if let Some(idle) = self.ranges.iter().find(|range| !all().any(|unit| unit.takes(range))) {
            bail!(
                "no parameter, attribute or uniform that is checked is called `{}` and can hold that range",
                idle.name
            );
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
    shaders.iter().flat_map(|shader| shader.with_cases(effort)).collect()
}
