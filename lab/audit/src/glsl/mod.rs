//! A subject made from GLSL, which glslang compiles once for all of its units.

mod lowering;
mod plan;

use fp64_lab_call::glsl_functions;
use fp64_lab_glsl::{Compile, Function, Glsl};
use fp64_lab_kernel::{Kernel, Language};
use fp64_lab_source::{Diagnostic, ShaderText};

use self::plan::{Plan, Planned, is_overloaded};
use crate::{Callee, Subject};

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

    /// The same, with the parts of a whole shader in which witnesses are sought.
    pub(crate) fn searched_glsl(
        glsl: &Glsl,
        only: Option<&str>,
        compile: Compile,
    ) -> Result<Self, Diagnostic> {
        Self::of_glsl(glsl, only, Helpers::Searched, compile)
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
            let mut subject = Self::new(glsl.as_used.clone(), lowering.units(planned, false)?);
            if subject.relies_on_other_code() {
                let is_covered = subject.covers();
                rest.retain(|other| !is_covered(&other.unit));
                match lowering.units(rest, true) {
                    Ok(others) => subject.others = others,
                    Err(refusal) => subject.others_refused = Some(refusal),
                }
                subject.others.extend(lowering.initialisers());
            }
            // No proof rests on these, so past a limit `main` is searched alone.
            subject.parts = lowering.units(parts, false).unwrap_or_default();
            Ok(subject)
        })?;
        subject.language = Language::Glsl;
        if only.is_none() || subject.relies_on_other_code() {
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
            let unit = Callee { span, ..callee }.unit(Err(crate::Unfollowed::Pending));
            Planned { unit, caller: Some(plan.add(&kernel)), stood_in: None }
        });
        let planned: Vec<Planned> = planned.chain(rest).collect();
        plan.compile(compile, |lowering| {
            let units = lowering.units(planned, false)?;
            let mut subject = Self::of_library(&glsl.as_used, units);
            subject.others.extend(lowering.initialisers());
            subject.language = Language::Glsl;
            Ok(subject)
        })
    }
}
