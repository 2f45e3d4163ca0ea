//! What is audited: some functions, with the rest of its module.

use std::collections::BTreeSet;

use fp64_lab_call::{Caller, is_public};
use fp64_lab_evaluator::Program;
use fp64_lab_evaluator::ir::{Frame, SiteId, Value};
use fp64_lab_kernel::{Language, Resource};
use fp64_lab_source::{Defines, Diagnostic, LineStarts, Source, did_you_mean, wgsl_tokens};
use strum::VariantArray;

use crate::outcome::{Condition, Premise};
use crate::proof::{Known, Proof, prove};
use crate::unit::units_of;
use crate::{Realistic, Unit};

/// Some units of one module.
pub struct Subject {
    /// The module, with conditions resolved and resources moved past the lab's bindings.
    pub source: Source,
    /// What is to be audited.
    pub units: Vec<Unit>,
    /// Functions that are audited only where the units call them.
    pub through_callers: Vec<String>,
    /// Valid code that naga cannot write as SPIR-V. It is audited all the same.
    pub naga_defects: Vec<Diagnostic>,
    /// The module's other code, in which the fence word must not be tested either.
    pub(crate) others: Vec<Unit>,
    /// Why there are no `others`, if they are past a limit. They may then test any word.
    pub(crate) others_refused: Option<Diagnostic>,
    /// The resources whose values are known.
    pub(crate) resources: Vec<Resource>,
    pub(crate) language: Language,
    /// Functions that a whole GLSL shader calls, in which witnesses against its `main` are sought.
    pub(crate) parts: Vec<Unit>,
    /// What is known of the values of its inputs.
    pub realistic: Realistic,
    /// What its proofs may take for granted of the device.
    pub conditions: Vec<Condition>,
    line_starts: LineStarts,
}

impl Subject {
    /// One function or entry point of a WGSL source, or else all of them.
    pub fn file(whole: &Source, defines: &Defines, only: Option<&str>) -> Result<Self, Diagnostic> {
        let mut module = Caller::new(whole, defines)?;
        let functions = module.functions.iter().map(|function| function.name.clone());
        let entry_points = module.shader.entry_points().into_iter().map(|entry| entry.name);
        let names: Vec<String> = functions.chain(entry_points).collect();
        if let Some(name) = only.filter(|name| !names.iter().any(|known| known == name)) {
            let hint = did_you_mean(name, &names);
            return Err(Diagnostic::new(format!("there is no function `{name}`{hint}")));
        }
        if names.is_empty() {
            return Err(Diagnostic::new("the file has no function; does it need a --define?"));
        }
        // An imported function is audited where the file's own code calls it, unless it is named.
        let source = module.source.clone();
        let is_own =
            |unit: &Unit| !unit.span.as_ref().is_some_and(|at| source.is_imported(at.start));
        let units =
            units_of(&mut module, |unit| only.map_or(is_own(unit), |name| unit.name == name))?;
        let mut subject = Self::new(source, units);
        subject.naga_defects = fp64_lab_call::defects(&module.shader, None, &module.source);
        match only {
            Some(_) if subject.relies_on_other_code() => subject.add_others(&mut module),
            Some(_) => {}
            None => subject.leave_uncallable_to_callers(),
        }
        Ok(subject)
    }

    /// Leaves to its callers each function that cannot be called alone, as one that takes a texture.
    pub(crate) fn leave_uncallable_to_callers(&mut self) {
        if self.units.iter().chain(&self.others).all(|unit| unit.program.is_ok()) {
            return;
        }
        let is_covered = self.covers();
        let is_inlined = |unit: &mut Unit| unit.program.is_err() && is_covered(unit);
        self.through_callers.extend(self.units.extract_if(.., is_inlined).map(|unit| unit.name));
        self.others.retain_mut(|unit| !is_inlined(unit));
    }

    /// Leaves to its callers each private helper that cannot be proved alone.
    ///
    /// It may expect fenced values, or be handed the fence word. A helper that no remaining function
    /// reaches is still audited by itself.
    pub fn leave_helpers_to_callers(&mut self) {
        let known = Known::default().given(&self.conditions);
        let has_hazards = |unit: &Unit| {
            let proof = |program| prove(program, unit.context, &known);
            unit.simplified().is_ok_and(|program| !proof(program).hazards.is_empty())
        };
        let helpers: Vec<bool> =
            (self.units.iter()).map(|unit| !is_public(&unit.name) && has_hazards(unit)).collect();
        let callers = self.units.iter().zip(&helpers).filter(|&(_, &is_helper)| !is_helper);
        let is_covered =
            self.covered_by(callers.filter_map(|(unit, _)| unit.program.as_ref().ok()).collect());
        for (unit, is_helper) in std::mem::take(&mut self.units).into_iter().zip(helpers) {
            if is_helper && is_covered(&unit) {
                self.through_callers.push(unit.name.clone());
                self.others.push(unit);
            } else {
                self.units.push(unit);
            }
        }
    }

    /// The names of a WGSL module's overrides. A proof holds for their default values.
    pub fn overrides(&self) -> Vec<String> {
        let text = Some(self.source.text()).filter(|text| text.contains("override"));
        let module = text.and_then(|text| naga::front::wgsl::parse_str(text).ok());
        let overrides = module.iter().flat_map(|module| module.overrides.iter());
        overrides.filter_map(|(_, declared)| declared.name.clone()).collect()
    }

    /// Whether a range bounds some input that its units read.
    pub fn takes(&self, range: &fp64_lab_source::Range) -> bool {
        self.units.iter().any(|unit| unit.input_names().iter().any(|name| range.covers(name)))
    }

    pub(crate) fn new(source: Source, units: Vec<Unit>) -> Self {
        let line_starts = LineStarts::new(source.text());
        Self {
            source,
            units,
            through_callers: Vec::new(),
            naga_defects: Vec::new(),
            others: Vec::new(),
            others_refused: None,
            resources: Vec::new(),
            language: Language::Wgsl,
            parts: Vec::new(),
            realistic: Realistic::default(),
            conditions: Vec::new(),
            line_starts,
        }
    }

    /// The bytes of the source at which a site and each of its callers start, innermost first.
    pub(crate) fn offsets(&self, program: &Program, site: SiteId) -> impl Iterator<Item = usize> {
        let offset = |frame: Frame| {
            let start = self.line_starts.start(frame.line? as usize)?;
            Some(start + (frame.column as usize).saturating_sub(1))
        };
        program.frames(site).filter_map(offset).filter(|&offset| offset < self.source.text().len())
    }

    /// The byte at which an operation's expression starts.
    pub(crate) fn offset(&self, program: &Program, value: Value) -> Option<usize> {
        self.offsets(program, program[value].origin.site).next()
    }

    /// A message that points at an operation's expression.
    pub(crate) fn blame(&self, program: &Program, value: Value, message: &str) -> Diagnostic {
        let rest = |start| self.source.text().get(start..).unwrap_or_default();
        // glslang names an operation's own token, and naga the start of its expression.
        let length = |text| match self.language {
            Language::Glsl => fp64_lab_glsl::tokens(text).next().map_or(0, |token| token.end),
            Language::Wgsl => expression_length(text),
        };
        let span = self.offset(program, value).map(|at| at..at + length(rest(at)));
        self.source.diagnostic(span, message)
    }

    /// The byte at which the line around a byte of the source starts.
    pub(crate) fn line_start(&self, offset: usize) -> usize {
        self.line_starts.line_of(offset).1
    }

    fn programs(&self) -> impl Iterator<Item = &Program> {
        self.units.iter().chain(&self.others).filter_map(|unit| unit.program.as_ref().ok())
    }

    /// Whether the module's other functions could undo a fence of its units, or a proof of one.
    pub(crate) fn relies_on_other_code(&self) -> bool {
        // The conditions may be given later, and can only add proofs.
        let known = Known::default().given(Condition::VARIANTS);
        self.units.iter().any(|unit| {
            let has_bare_operand = |program| {
                let Proof { hazards, premises } = prove(program, unit.context, &known);
                hazards.is_empty() && premises.iter().any(|x| x.1 == Premise::UnequatedOperand)
            };
            !unit.fence_words().is_empty() || unit.simplified().is_ok_and(has_bare_operand)
        })
    }

    /// Tells whether some program already holds a unit's code, inlined.
    pub(crate) fn covers(&self) -> impl Fn(&Unit) -> bool + use<> {
        self.covered_by(self.programs().collect())
    }

    fn covered_by(&self, programs: Vec<&Program>) -> impl Fn(&Unit) -> bool + use<> {
        let mut reached = BTreeSet::new();
        for program in programs {
            let mut sites: Vec<SiteId> = program.operations().map(|(_, x)| x.origin.site).collect();
            sites.dedup();
            reached.extend(sites.into_iter().flat_map(|site| self.offsets(program, site)));
        }
        move |unit| unit.span.clone().is_some_and(|span| reached.range(span).next().is_some())
    }

    fn add_others(&mut self, module: &mut Caller) {
        let is_covered = self.covers();
        match units_of(module, |unit| !is_covered(unit)) {
            Ok(others) => self.others = others,
            Err(refusal) => self.others_refused = Some(refusal),
        }
        self.leave_uncallable_to_callers();
    }
}

/// The bytes up to the end of the expression that starts `text`, or of its line.
fn expression_length(text: &str) -> usize {
    let mut depth = 0;
    let line = text.lines().next().unwrap_or_default();
    let within = wgsl_tokens(line).take_while(|&(_, token)| {
        depth += i32::from(matches!(token, "(" | "[")) - i32::from(matches!(token, ")" | "]"));
        !(depth < 0 || matches!(token, ";" | "{") || (token == "," && depth == 0))
    });
    within.last().map_or(0, |(at, token)| at + token.len())
}
