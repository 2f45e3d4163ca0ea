//! A subject made from GLSL, which glslang compiles once for all of its units.

use std::ops::Range;

use fp64_lab_call::{add_glsl_call, glsl_functions};
use fp64_lab_evaluator::Functions;
use fp64_lab_glsl::{Compile, Folded, Function, Glsl, Uses};
use fp64_lab_kernel::{INPUT_BINDING, Kernel, Language, OUTPUT_BINDING, TEXEL_WORDS};
use fp64_lab_source::{Diagnostic, ShaderText};
use rayon::prelude::*;

use crate::allowance::{Allowance, check_passed};
use crate::{Callee, Context, Subject, Unit};

/// A unit that has no program yet, and the function that calls it. `main` needs none.
type Planned = (Unit, Option<String>);

/// What becomes of a whole shader's functions, other than `main`.
#[derive(Clone, Copy, PartialEq)]
enum Helpers {
    /// They are seen only where `main` calls them, which is all that a proof needs.
    Inlined,
    /// Those that `main` reaches are also searched by themselves for witnesses against it.
    Searched,
    /// Each has a verdict of its own.
    Audited,
}

/// The functions that the lab adds to a shader, one for each kernel.
struct Plan<'g> {
    glsl: &'g Glsl,
    prefix: String,
    text: String,
    kernels: usize,
    /// The scalars that they pass and return.
    passed: usize,
}

/// A compiled shader.
struct Lowering<'a> {
    glsl: &'a Glsl,
    module: &'a Functions<'a>,
    uses: Uses<'a>,
    folded: Vec<Folded>,
    allowance: Allowance,
}

impl Subject {
    /// One function or entry point of a shader in either language, or else all that it offers.
    pub fn read(
        text: &ShaderText,
        only: Option<&str>,
        compile: Compile,
    ) -> Result<Self, Diagnostic> {
        match text.language {
            Language::Wgsl => Self::file(&text.source, &text.defines, only),
            Language::Glsl => Self::of_glsl(&Glsl::of(text)?, only, Helpers::Searched, compile),
        }
    }

    /// Every function and entry point, even of whole GLSL shaders, of which `read` takes `main` alone.
    pub fn each_function(text: &ShaderText, compile: Compile) -> Result<Self, Diagnostic> {
        match text.language {
            Language::Wgsl => Self::read(text, None, compile),
            Language::Glsl => Self::of_glsl(&Glsl::of(text)?, None, Helpers::Audited, compile),
        }
    }

    /// The functions of one name or signature; or else a whole shader's `main`, or each function of
    /// a library.
    pub fn glsl(glsl: &Glsl, only: Option<&str>, compile: Compile) -> Result<Self, Diagnostic> {
        Self::of_glsl(glsl, only, Helpers::Inlined, compile)
    }

    fn of_glsl(
        glsl: &Glsl,
        only: Option<&str>,
        helpers: Helpers,
        compile: Compile,
    ) -> Result<Self, Diagnostic> {
        if glsl.functions.is_empty() {
            return Err(Diagnostic::new("the file has no function; does it need a --define?"));
        }
        let main = glsl.main().filter(|_| helpers != Helpers::Audited);
        let all = || main.map_or_else(|| glsl.functions.iter().collect(), |main| vec![main]);
        let wanted = only.map_or_else(|| Ok(all()), |name| glsl_functions(glsl, name))?;
        let is_wanted =
            |x: &&Function| wanted.binary_search_by_key(&x.span.start, |x| x.span.start).is_ok();
        let rest: Vec<&Function> = all().into_iter().filter(|x| !is_wanted(x)).collect();
        let mut plan = Plan::new(glsl);
        let (planned, mut rest) = (plan.functions(&wanted)?, plan.functions(&rest)?);
        let main = glsl.main().filter(|main| helpers == Helpers::Searched && is_wanted(main));
        let reached = glsl.uses().reached(main.map(|main| main.span.clone()));
        let is_part = |x: &&Function| {
            x.name != "main" && reached.binary_search_by_key(&x.span.start, |x| x.start).is_ok()
        };
        let parts = plan.functions(&Vec::from_iter(glsl.functions.iter().filter(is_part)))?;
        let mut subject = plan.compile(compile, |lowering| {
            let mut subject = Self::new(glsl.as_used.clone(), lowering.units(planned)?);
            if subject.has_fences() {
                let is_covered = subject.covers();
                rest.retain(|(unit, _)| !is_covered(unit));
                match lowering.units(rest) {
                    Ok(others) => subject.others = others,
                    Err(refusal) => subject.others_refused = Some(refusal),
                }
                subject.others.extend(lowering.initialisers());
            }
            // No proof rests on these, so past a limit `main` is searched alone.
            subject.parts = lowering.units(parts).unwrap_or_default();
            Ok(subject)
        })?;
        subject.language = Language::Glsl;
        if only.is_none() || subject.has_fences() {
            subject.leave_uncallable_to_callers();
        }
        Ok(subject)
    }

    /// GLSL kernels over a library, and each public function of it that is no kernel's callee.
    pub fn of_glsl_kernels(
        glsl: &Glsl,
        kernels: Vec<(Callee, Kernel)>,
        compile: Compile,
    ) -> Result<Self, Diagnostic> {
        let is_called = |function: &Function| {
            kernels.iter().any(|(callee, _)| callee.function == function.name)
                && !is_overloaded(glsl, function)
        };
        let mut plan = Plan::new(glsl);
        let rest =
            plan.functions(&Vec::from_iter(glsl.functions.iter().filter(|x| !is_called(x))))?;
        let planned = kernels.into_iter().map(|(callee, kernel)| {
            let function = glsl.functions.iter().find(|x| x.name == callee.function);
            let span = callee.span.clone().or(function.map(|x| x.span.clone()));
            (
                Callee { span, ..callee }.unit(Err(crate::Unfollowed::Pending)),
                Some(plan.add(&kernel)),
            )
        });
        let planned: Vec<Planned> = planned.chain(rest).collect();
        plan.compile(compile, |lowering| {
            let units = lowering.units(planned)?;
            let mut subject = Self::of_library(&glsl.as_used, units);
            subject.others.extend(lowering.initialisers());
            subject.language = Language::Glsl;
            Ok(subject)
        })
    }
}

fn is_overloaded(glsl: &Glsl, function: &Function) -> bool {
    glsl.functions.iter().any(|other| other.name == function.name && other.span != function.span)
}

impl<'g> Plan<'g> {
    fn new(glsl: &'g Glsl) -> Self {
        let p = glsl.prefix();
        let text = format!(
            "precision highp float; precision highp int;
layout(std430, binding = {INPUT_BINDING}) readonly buffer {p}Input {{ uvec4 {p}input[]; }};
layout(std430, binding = {OUTPUT_BINDING}) buffer {p}Output {{ uvec4 {p}output[]; }};\n"
        );
        Self { glsl, prefix: p, text, kernels: 0, passed: 0 }
    }

    /// Adds a function that runs a kernel's body once, and gives its name.
    fn add(&mut self, kernel: &Kernel) -> String {
        let (p, own) = (&self.prefix, format!("{}{}_", self.prefix, self.kernels));
        let texel = |word: String| word.trim_end_matches(".x").replace(&kernel.prefix, &own);
        let (mut before, mut after) = (String::new(), String::new());
        for n in 0..kernel.input_texels() {
            before += &format!("uvec4 {} = {p}input[{n}];", texel(kernel.input(n * TEXEL_WORDS)));
        }
        for n in 0..kernel.output_texels() {
            let output = texel(kernel.output(n * TEXEL_WORDS));
            before += &format!("uvec4 {output} = uvec4(0u);");
            after += &format!("{p}output[{n}] = {output};");
        }
        let [helpers, body] =
            [&kernel.helpers, &kernel.body].map(|x| x.replace(&kernel.prefix, &own));
        self.text += &format!("{helpers}\nvoid {own}main() {{ {before}\n{body}{after} }}\n");
        self.kernels += 1;
        format!("{own}main")
    }

    /// Adds a caller for each function. An overload is named by its signature.
    fn functions(&mut self, functions: &[&Function]) -> Result<Vec<Planned>, Diagnostic> {
        let glsl = self.glsl;
        let planned = functions.iter().map(|&function| {
            let Function { name, span, .. } = function;
            let shown = if is_overloaded(glsl, function) { &function.signature() } else { name };
            let mut unit = Unit { span: Some(span.clone()), ..Unit::new(shown, Context::Called) };
            if name == "main" {
                return Ok((Unit { context: Context::EntryPoint, ..unit }, None));
            }
            let mut kernel = Kernel { prefix: self.prefix.clone(), ..Kernel::over("") };
            let call = match add_glsl_call(&mut kernel, glsl, function, name) {
                Ok(call) => call,
                Err(why) => return Ok((Unit { program: Err(why.into()), ..unit }, None)),
            };
            let words = call.parameters.into_iter().flat_map(|(_, words)| words);
            unit.parameters = words.map(|word| word.path).collect();
            unit.results = call.returned.len() + call.written.len();
            self.passed += unit.parameters.len() + unit.results;
            check_passed(self.passed)?;
            Ok((unit, Some(self.add(&kernel))))
        });
        planned.collect()
    }

    /// Compiles the shader with what was added, for `work` to lower.
    fn compile(
        self,
        compile: Compile,
        work: impl FnOnce(&Lowering) -> Result<Subject, Diagnostic>,
    ) -> Result<Subject, Diagnostic> {
        let (glsl, spirv) = (self.glsl, self.glsl.spirv(&self.text, compile)?);
        let lower = |module: &Functions| {
            let (uses, folded, allowance) = (glsl.uses(), glsl.folded(), Allowance::default());
            work(&Lowering { glsl, module, uses, folded, allowance })
        };
        Functions::of(&spirv, lower).map_err(|why| Diagnostic::new(why.to_string()))?
    }
}

impl Lowering<'_> {
    fn units(&self, planned: Vec<Planned>) -> Result<Vec<Unit>, Diagnostic> {
        let units = planned.into_par_iter().map(|(mut unit, caller)| {
            unit.program = match (&caller, unit.context) {
                (Some(caller), _) => self.allowance.spend(|| self.module.callee(caller)),
                (None, Context::EntryPoint) => self.allowance.spend(|| self.module.entry_point()),
                (None, Context::Called) => return unit,
            };
            self.note_what_glslang_hides(&mut unit);
            unit
        });
        let units = units.collect();
        self.allowance.check().map(|()| units)
    }

    /// The code that sets a library's globals, which may copy a fence word for other code to test.
    fn initialisers(&self) -> Option<Unit> {
        let first = self.glsl.initialisers().next().filter(|_| self.glsl.main().is_none())?;
        let program = self.allowance.spend(|| self.module.callee("main"));
        Some(Unit { program, span: Some(first), ..Unit::new("(globals)", Context::Called) })
    }

    /// The SPIR-V is of one choice of the drivers' macros, and has its constants folded in one way.
    fn note_what_glslang_hides(&self, unit: &mut Unit) {
        let glsl = self.glsl;
        unit.doubts.clone_from(&glsl.driver_tests);
        if self.folded.is_empty() {
            return;
        }
        let set_first = glsl.initialisers().filter(|_| unit.context == Context::EntryPoint);
        let whole = 0..glsl.text().len();
        for span in self.uses.reached(set_first.chain([unit.span.clone().unwrap_or(whole)])) {
            for &Folded { at, values } in self.folded_within(span) {
                match values {
                    None => unit.folded.push(glsl.tokens[at].start),
                    Some((double, single)) => unit.doubts.push(glsl.at_token(at, format!(
                        "this constant is {double:?} if a compiler folds it in double precision, \
                         and {single:?} if in single; write the number that you mean"
                    ))),
                }
            }
        }
    }

    fn folded_within(&self, span: Range<usize>) -> &[Folded] {
        let place = |offset| self.folded.partition_point(|x| self.glsl.tokens[x.at].start < offset);
        &self.folded[place(span.start)..place(span.end)]
    }
}
