//! Why a job gave no words.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

/// Why a runner gave no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum Fault {
    /// The runner cannot express this kernel, by design.
    #[error("{0}")]
    Unsupported(String),
    /// The time limit, in seconds, passed.
    #[error("timed out after {0} s")]
    TimedOut(u64),
    /// A compiler wrote something that the lab has no means to run. That is not the compiler's fault.
    #[error("{0}")]
    Uncovered(String),
    /// The translator refused the kernel, in its own words.
    #[error("{0}")]
    Untranslated(String),
    /// A compiler or a driver refused the kernel, in its own words.
    #[error("{0}")]
    Failed(String),
    /// A program could not be started.
    #[error("cannot run {program}: {cause}")]
    NotStarted {
        /// Its file name.
        program: String,
        /// What the operating system said.
        cause: String,
    },
    /// A program ran to its end, and reported failure.
    #[error("{}", one_line(&format!("{program} failed ({status}) {stderr}")))]
    Exited {
        /// Its file name.
        program: String,
        /// Its exit status or signal.
        status: String,
        /// The start of its standard error.
        stderr: String,
    },
    /// A worker ended while it owed an answer.
    #[error("{}", one_line(&format!("the worker gave no answer ({status}) {stderr}")))]
    Crashed {
        /// Its exit status or signal.
        status: String,
        /// The end of its standard error.
        stderr: String,
    },
    /// A translator or a runner panicked, with this message.
    #[error("panicked: {0}")]
    Panicked(String),
}

impl Fault {
    /// A failure with an error's message.
    pub fn failed(error: impl Display) -> Self {
        Self::Failed(error.to_string())
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Turns a panic in a translator or a runner into the fault of one cell.
pub fn contain_panic<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        Err(Fault::Panicked(text.to_owned()))
    })
}
