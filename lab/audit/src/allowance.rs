//! Limits on all that is audited together. Each function is held with its calls inlined.

use std::sync::atomic::{AtomicUsize, Ordering};

use fp64_lab_evaluator::limits::{MAX_OPERATIONS, MAX_SCALAR_COPIES};
use fp64_lab_evaluator::{Error, Program};
use fp64_lab_source::Diagnostic;
use fp64_lab_translate::Shader;

use crate::{Context, Unfollowed};

const MAX_INLINED_SIZE: u64 = 1 << 24;
/// Each costs a statement in the kernel that calls its function.
const MAX_PASSED_SCALARS: usize = 1 << 17;

/// The scalar operations that have been lowered so far.
#[derive(Default)]
pub struct Allowance(AtomicUsize);

fn past(limit: impl std::fmt::Display, what: &str) -> Diagnostic {
    Diagnostic::new(format!(
        "this passes the limit of {limit} {what}, in all that is audited together; name a smaller \
         --function, or split the file"
    ))
}

/// Refuses functions that take and give more than so many scalars between them.
pub fn check_passed(scalars: usize) -> Result<(), Diagnostic> {
    if scalars > MAX_PASSED_SCALARS {
        return Err(past(MAX_PASSED_SCALARS, "scalars in parameters and results"));
    }
    Ok(())
}

/// Refuses functions whose sizes, once inlined, come to too much.
pub fn check_inlined(sizes: impl Iterator<Item = u64>) -> Result<(), Diagnostic> {
    if sizes.fold(0, u64::saturating_add) > MAX_INLINED_SIZE {
        return Err(past(MAX_INLINED_SIZE, "inlined expressions and statements"));
    }
    Ok(())
}

impl Allowance {
    /// Refuses functions that inline to too much, before any of them is translated.
    pub fn for_functions<'n>(
        shader: &Shader,
        names: impl Iterator<Item = &'n String>,
    ) -> Result<Self, Diagnostic> {
        let sizes = shader.inlined_sizes();
        let sizes = names.filter_map(|name| sizes.get(name.as_str()).copied());
        check_inlined(sizes).map(|()| Self::default())
    }

    /// Lowers SPIR-V for its place in a shader, unless too much has been already.
    pub fn lower(&self, spirv: &[u32], context: Context) -> Result<Program, Unfollowed> {
        self.spend(|| match context {
            Context::Called => Program::lower_as_callee(spirv),
            Context::EntryPoint => Program::lower_for_analysis(spirv),
        })
    }

    /// Runs a lowering and counts its operations, unless there have been too many already.
    pub fn spend(
        &self,
        lower: impl FnOnce() -> Result<Program, Error>,
    ) -> Result<Program, Unfollowed> {
        self.check()?;
        let lowered = lower();
        let spent = match lowered {
            Ok(ref program) => program.size(),
            // The evaluator meets its other limits without doing the work.
            Err(Error::TooLarge {
                limit: limit @ (MAX_OPERATIONS | MAX_SCALAR_COPIES), ..
            }) => limit + 1,
            Err(_) => 0,
        };
        self.0.fetch_add(spent, Ordering::Relaxed);
        Ok(lowered?)
    }

    /// Refuses the whole audit if too much was lowered, in whatever order that was.
    pub fn check(&self) -> Result<(), Diagnostic> {
        if self.0.load(Ordering::Relaxed) > MAX_OPERATIONS {
            return Err(past(MAX_OPERATIONS, "inlined scalar operations"));
        }
        Ok(())
    }
}
