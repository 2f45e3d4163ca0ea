//! A subject made from kernels that someone else wrote to call a library.

use std::ops::Range;

use fp64_lab_call::{Caller, is_public};
use fp64_lab_evaluator::Program;
use fp64_lab_kernel::{Kernel, Resource};
use fp64_lab_source::{Defines, Diagnostic, Source};

use crate::allowance::Allowance;
use crate::proof::Context;
use crate::subject::Subject;
use crate::unfollowed::Unfollowed;
use crate::unit::{Unit, lower_kernels, units_of};

/// What one kernel calls.
#[derive(Clone, Debug, Default)]
pub struct Callee {
    /// The name that the audit reports it by.
    pub name: String,
    /// The library's function that does the work.
    pub function: String,
    /// Where that is defined, if its callers may be audited in its place.
    pub span: Option<Range<usize>>,
    /// The name of each of the kernel's input words.
    pub parameters: Vec<String>,
    /// How many words the kernel writes.
    pub results: usize,
    /// For an operation on pairs of floats, the relative error that the library claims.
    pub bound: Option<Bound>,
}

/// The accuracy that a library claims for an operation on pairs.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    /// The greatest relative error.
    pub error: f64,
    /// Whether that is a share of the operands' magnitudes, and not of the result.
    pub is_relative_to_operands: bool,
}

impl Callee {
    pub(crate) fn unit(self, program: Result<Program, Unfollowed>) -> Unit {
        let Self { name, span, parameters, results, bound, .. } = self;
        Unit { program, span, parameters, results, bound, ..Unit::new(name, Context::Called) }
    }
}

impl Subject {
    /// WGSL kernels over a library, and each public function of it that is no kernel's callee.
    pub fn of_kernels(
        library: &Source,
        kernels: Vec<(Callee, Kernel)>,
    ) -> Result<Self, Diagnostic> {
        let (callees, kernels): (Vec<Callee>, Vec<Kernel>) = kernels.into_iter().unzip();
        let mut module = Caller::new(library, &Defines::default())?;
        let called = || callees.iter().map(|callee| &callee.function);
        let allowance = Allowance::for_functions(&module.shader, called())?;
        let programs = lower_kernels(library.text(), &kernels, &allowance);
        let rest = units_of(&mut module, |unit| called().all(|name| *name != unit.name))?;
        allowance.check()?;
        let folded = module.shader.folded_constants();
        let units = callees.into_iter().zip(programs).map(|(callee, code)| Unit {
            folded: folded.get(callee.function.as_str()).cloned().unwrap_or_default(),
            ..callee.unit(code)
        });
        Ok(Self::of_library(library, units.chain(rest)))
    }

    /// The same, with the values that the host is known to bind.
    pub fn with_resources(mut self, resources: &[Resource]) -> Self {
        self.resources = resources.to_vec();
        self
    }

    /// Audits only the units of this name. With none it changes nothing, and returns false.
    pub fn narrow(&mut self, name: &str) -> bool {
        let is_known = self.units.iter().any(|unit| unit.name == name);
        if is_known {
            self.others.extend(self.units.extract_if(.., |unit| unit.name != name));
            self.through_callers.clear();
        }
        is_known
    }

    /// A library's private functions and entry points are only searched for tests of a fence word.
    pub(crate) fn of_library(library: &Source, units: impl IntoIterator<Item = Unit>) -> Self {
        let is_audited = |unit: &Unit| unit.context == Context::Called && is_public(&unit.name);
        let (public, private) = units.into_iter().partition(is_audited);
        let mut subject = Self::new(library.clone(), public);
        subject.others = private;
        subject.leave_uncallable_to_callers();
        subject
    }
}
