//! Why an assertion does not hold.

use std::fmt;

use fp64_lab_audit::Verdict;
use fp64_lab_source::{Diagnostic, plain};

/// A check that failed. It displays as a report of what is wrong, where, and what to do.
#[derive(Clone, thiserror::Error)]
#[error("{report}")]
pub struct Failure {
    /// What kind of failure it is.
    pub cause: Cause,
    report: String,
}

/// A kind of failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// Nothing is known of the shader: it is missing or invalid, say, or a runner is absent.
    Unchecked,
    /// There is no proof, and the audit's verdict is this one.
    Unproved(Verdict),
    /// It costs too much to compile.
    OverBudget,
    /// A runner gave other bits than the reference.
    Differs,
}

impl Failure {
    pub(crate) fn new(cause: Cause, report: &str) -> Self {
        Self { cause, report: report.lines().map(plain).collect::<Vec<_>>().join("\n") }
    }

    pub(crate) fn unchecked(why: impl fmt::Display) -> Self {
        Self::new(Cause::Unchecked, &why.to_string())
    }

    /// Fails the test, at the line that made the assertion.
    #[track_caller]
    #[expect(clippy::panic, reason = "a panic is how a test fails")]
    pub(crate) fn raise(self) -> ! {
        panic!("{self}")
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::unchecked(diagnostic)
    }
}

/// A test that returns an error, or unwraps one, prints it this way.
impl fmt::Debug for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.report)
    }
}
