//! Why some code could not be made into a program to audit.

use fp64_lab_kernel::Fault;
use fp64_lab_source::Diagnostic;

/// The step at which a function was lost. Its verdict is then `unknown`.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unfollowed {
    /// It has not been lowered yet.
    #[error("it was not examined")]
    Pending,
    /// No kernel can call it, or the audit is past one of its limits.
    #[error("{}", .0.message)]
    Refused(#[from] Diagnostic),
    /// naga refused it.
    #[error(transparent)]
    Translation(#[from] fp64_lab_translate::Error),
    /// The compiler of its own language refused it.
    #[error(transparent)]
    Compiler(#[from] Fault),
    /// It has a construct that the evaluator lacks.
    #[error(transparent)]
    Lowering(#[from] fp64_lab_evaluator::Error),
}
