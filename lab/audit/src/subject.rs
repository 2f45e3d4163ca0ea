//! What is audited: a file or a flavor, with the rest of its module.

use std::collections::BTreeSet;

use fp64_lab_evaluator::Program;
use fp64_lab_evaluator::ir::{Frame, SiteId, Value};
use fp64_lab_flavors::Flavor;
use fp64_lab_flavors::call::Caller;
use fp64_lab_kernel::{Kernel, Language, Resource};
use fp64_lab_probes::{Expr, Op, Subnormals};
use fp64_lab_results::audit::Rule;
use fp64_lab_source::{Defines, Diagnostic, Source, did_you_mean};

use crate::allowance::Allowance;
use crate::proof::{fence_words, hazards};
use crate::unit::{lower_kernels, units_of};
use crate::{Context, Unit};

/// How the name of a function that is private to its file starts.
const PRIVATE_PREFIX: &str = "fp64_";

/// Some units of one module.
pub struct Subject {
    /// The module, with conditions resolved and resources moved past the lab's bindings.
    pub source: Source,
    /// What is to be audited.
    pub units: Vec<Unit>,
    /// Functions that are audited only where the units call them.
    pub through_callers: Vec<String>,
    /// The module's other code, in which the fence word must not be tested either.
    pub(crate) others: Vec<Unit>,
    /// Why there are no `others`, if they are past a limit. They may then test any word.
    pub(crate) others_refused: Option<Diagnostic>,
    /// The resources whose values are known.
    pub(crate) resources: Vec<Resource>,
    line_starts: Vec<usize>,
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
        let units = units_of(&mut module, |unit| only.is_none_or(|name| unit.name == name))?;
        let mut subject = Self::new(module.source.clone(), units);
        match only {
            Some(_) if subject.has_fences() => subject.add_others(&mut module),
            Some(_) => {}
            // A function that takes a texture, say, is audited through its callers.
            None => {
                let is_covered = subject.covers();
                let inlined =
                    subject.units.extract_if(.., |unit| unit.program.is_err() && is_covered(unit));
                subject.through_callers = inlined.map(|unit| unit.name).collect();
            }
        }
        Ok(subject)
    }

    /// Leaves to its callers each private helper that only expects fenced values.
    ///
    /// A helper that no remaining function reaches is still audited by itself.
    pub fn leave_helpers_to_callers(&mut self) {
        let only_expects_fences = |unit: &Unit| {
            let Ok(program) = unit.simplified() else { return false };
            let hazards = hazards(program, unit.context, &[]);
            !hazards.is_empty() && hazards.iter().all(|hazard| hazard.rule == Rule::Boundary)
        };
        let helpers: Vec<bool> = (self.units.iter())
            .map(|unit| unit.name.starts_with(PRIVATE_PREFIX) && only_expects_fences(unit))
            .collect();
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

    /// One operation of a flavor, or else all of them. `compile_glsl` gives a GLSL kernel's SPIR-V.
    pub fn flavor(
        flavor: &Flavor,
        only: Option<&str>,
        compile_glsl: impl Fn(Kernel) -> Result<Vec<u32>, String>,
    ) -> Result<Self, Diagnostic> {
        let ops = &flavor.spec.ops;
        let is_chosen = |op: &Op| only.is_none_or(|name| name == op.to_string() || name == ops[op]);
        let chosen: Vec<Op> = ops.keys().copied().filter(is_chosen).collect();
        if chosen.is_empty() {
            let name = only.unwrap_or_default();
            let hint = did_you_mean(name, ops.keys().map(Op::to_string));
            let message = format!("flavor `{}` has no operation `{name}`{hint}", flavor.name);
            return Err(Diagnostic::new(message));
        }
        // Without a GLSL parser, the other operations are all of the module that can be reached.
        let is_glsl = flavor.language == Language::Glsl;
        let rest = ops.keys().copied().filter(|op| is_glsl && !is_chosen(op));
        let (mut units, kernels): (Vec<Unit>, Vec<Kernel>) = (chosen.iter().copied().chain(rest))
            .map(|op| operation(flavor, op))
            .collect::<Result<_, _>>()?;
        let allowance = match flavor.catalogue_shader() {
            Some(shader) => Allowance::for_functions(shader, chosen.iter().map(|op| &ops[op]))?,
            None => Allowance::default(),
        };
        let programs = if is_glsl {
            let lower = |glsl| allowance.lower(&compile_glsl(glsl)?, Context::Called);
            kernels.into_iter().map(lower).collect()
        } else {
            lower_kernels(flavor.source.text(), &kernels, &allowance)
        };
        allowance.check()?;
        units.iter_mut().zip(programs).for_each(|(unit, program)| unit.program = program);

        let others = units.split_off(chosen.len());
        let resources = flavor.resources().unwrap_or_default().to_vec();
        let mut subject = Self { others, resources, ..Self::new(flavor.source.clone(), units) };
        if !is_glsl && subject.has_fences() {
            subject.add_others(&mut Caller::new(&flavor.source, &Defines::default())?);
        }
        Ok(subject)
    }

    fn new(source: Source, units: Vec<Unit>) -> Self {
        let later_lines = source.text().match_indices('\n').map(|(newline, _)| newline + 1);
        let line_starts = [0].into_iter().chain(later_lines).collect();
        Self {
            source,
            units,
            through_callers: Vec::new(),
            others: Vec::new(),
            others_refused: None,
            resources: Vec::new(),
            line_starts,
        }
    }

    /// The bytes of the source at which a site and each of its callers start, innermost first.
    pub(crate) fn offsets(&self, program: &Program, site: SiteId) -> impl Iterator<Item = usize> {
        let offset = |frame: Frame| {
            let start = self.line_starts.get((frame.line? as usize).checked_sub(1)?)?;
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
        let span = self.offset(program, value).map(|at| at..at + expression_length(rest(at)));
        self.source.diagnostic(span, message)
    }

    /// The byte at which the line around a byte of the source starts.
    pub(crate) fn line_start(&self, offset: usize) -> usize {
        self.line_starts[self.line_starts.partition_point(|&start| start <= offset) - 1]
    }

    fn programs(&self) -> impl Iterator<Item = &Program> {
        self.units.iter().chain(&self.others).filter_map(|unit| unit.program.as_ref().ok())
    }

    fn has_fences(&self) -> bool {
        self.units.iter().filter_map(|unit| unit.simplified().ok()).any(|program| {
            program.operations().any(|(value, _)| !fence_words(program, value).is_empty())
        })
    }

    /// Tells whether some program already holds a unit's code, inlined.
    fn covers(&self) -> impl Fn(&Unit) -> bool + use<> {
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
        if self.others.iter().any(|unit| unit.program.is_err()) {
            let is_covered = self.covers();
            self.others.retain(|unit| unit.program.is_ok() || !is_covered(unit));
        }
    }
}

/// The bytes up to the end of the expression that starts `text`, or of its line.
fn expression_length(text: &str) -> usize {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
        depth < 0 || matches!(c, ';' | '{' | '\n') || (c == ',' && depth == 0)
    });
    text[..end.unwrap_or(text.len())].trim_end().len()
}

fn operation(flavor: &Flavor, op: Op) -> Result<(Unit, Kernel), Diagnostic> {
    let names = &["a", "b", "c"][..op.arity()];
    let expr = Expr::parse(&format!("{op}({})", names.join(", ")));
    let kernel = expr.ok().and_then(|expr| flavor.kernel(&expr, &vec![false; names.len()]).ok());
    let kernel =
        kernel.ok_or_else(|| Diagnostic::new(format!("cannot write a kernel for `{op}`")))?;
    let words = names.iter().flat_map(|name| [format!("{name}.x"), format!("{name}.y")]);
    // With its uniforms unset a flavor is outside its bound already.
    let bound = flavor.resources().ok().map(|_| flavor.claim(Subnormals::Kept).relative_error(op));
    let unit =
        Unit { parameters: words.collect(), results: 2, bound, ..Unit::new(op, Context::Called) };
    Ok((unit, kernel))
}
