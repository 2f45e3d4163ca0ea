//! Why a module could not be lowered or run.

use fp64_lab_kernel::Fault;

use crate::limits::MAX_LOOP_STEPS;

/// Why a module could not be lowered or run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The words are not a SPIR-V module with one entry point.
    #[error("malformed SPIR-V: {0}")]
    Malformed(String),
    /// The shader is past one of the [`limits`](crate::limits).
    #[error("the shader has more than {limit} {what}; split it or make it smaller")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How much is allowed.
        limit: usize,
    },
    /// The result depends on something that only a device can do.
    #[error("the evaluator cannot run {construct}{}; use a device runner", on_line(*.line))]
    Unsupported {
        /// Its name, in SPIR-V's terms where it is an instruction.
        construct: String,
        /// Its source line, where the module has line information.
        line: Option<u32>,
    },
    /// A compiler's output uses a binding or a location that its source does not have.
    #[error("the code uses {0}, which the shader does not have")]
    Misplaced(String),
    /// The shader reads a resource that the job does not supply.
    #[error("the shader reads {0}, which has no value; set it")]
    Unbound(String),
    /// The job and the shader do not belong together.
    #[error("the job does not fit the shader: {0}")]
    Mismatch(String),
    /// A lane wrote to words that are not its own.
    #[error("lane {lane} wrote word {word} of the output, which is not its own")]
    StrayStore {
        /// The lane that wrote.
        lane: u32,
        /// Where in the output buffer.
        word: u32,
    },
    /// A loop was still repeating after [`MAX_LOOP_STEPS`].
    #[error("a loop was still running after {MAX_LOOP_STEPS} steps; check its exit condition")]
    EndlessLoop,
    /// Two invocations used one word of this memory with no barrier between them, and one wrote it.
    #[error("invocations race for {0}, with no barrier between them")]
    Race(String),
    /// Only some invocations of a workgroup reached a barrier.
    #[error("a barrier was not reached by every invocation")]
    Divergence,
}

impl From<Error> for Fault {
    /// What the evaluator lacks is never held against the compiler whose output it was given.
    fn from(error: Error) -> Self {
        match error {
            Error::Malformed(_)
            | Error::TooLarge { .. }
            | Error::Unsupported { .. }
            | Error::Mismatch(_) => Self::Uncovered(error.to_string()),
            Error::Unbound(_)
            | Error::Misplaced(_)
            | Error::StrayStore { .. }
            | Error::EndlessLoop
            | Error::Race(_)
            | Error::Divergence => Self::failed(error),
        }
    }
}

impl Error {
    pub(crate) fn malformed(problem: impl Into<String>) -> Self {
        Self::Malformed(problem.into())
    }

    /// Refuses an `amount` of `what` that is over `limit`.
    pub(crate) fn check(amount: usize, limit: usize, what: &'static str) -> Result<()> {
        if amount > limit { Err(Self::TooLarge { what, limit }) } else { Ok(()) }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

fn on_line(line: Option<u32>) -> String {
    line.map(|line| format!(" (line {line})")).unwrap_or_default()
}
