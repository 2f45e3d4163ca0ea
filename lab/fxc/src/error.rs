//! Why a compiler gave no code.

use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use fp64_lab_kernel::Fault;

use crate::{Product, Timing};

/// Why a compiler gave no code.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The library, or something that it needs, is missing or is not what it should be.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
    /// The compiler refused the shader.
    #[error("{message}")]
    Refused {
        /// The first error's code, such as `X4505`. DXC has none.
        code: Option<String>,
        /// The first error, as the compiler wrote it.
        message: String,
        /// How long it took to refuse.
        time: Timing,
    },
    /// The compiler was killed at the time limit.
    #[error("timed out after {} s", .0.as_secs())]
    TimedOut(Duration),
    /// The compiler was stopped at its limit of CPU time, having used this much.
    #[error("stopped after {:.1} s of CPU time", .0.as_secs_f64())]
    Stopped(Duration),
    /// The compiler died.
    #[error("the compiler stopped without an answer ({})", one_line(status, stderr))]
    Crashed {
        /// Its exit status or signal.
        status: String,
        /// The end of its standard error.
        stderr: String,
    },
}

/// Why a compiler cannot be used on this machine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Unavailable {
    #[error("no path to {0} was given")]
    NoPath(Product),
    #[error("there is no file {}", .0.display())]
    NoFile(PathBuf),
    #[error("{} is Wine's library, not Microsoft's", .0.display())]
    WinesLibrary(PathBuf),
    #[error("{0} is not Microsoft's FXC")]
    NotMicrosofts(String),
    #[error("Wine is not installed")]
    NoWine,
    #[error("there is no cache folder; set FP64_LAB_CACHE")]
    NoCache,
    /// The library did not load, in the host's words.
    #[error("{0}")]
    NotLoaded(String),
    #[error("it states no version")]
    NoVersion,
    #[error("cannot {action}: {cause}")]
    Cannot { action: String, cause: String },
}

fn one_line(status: &str, stderr: &str) -> String {
    [status].into_iter().chain(stderr.split_whitespace()).collect::<Vec<_>>().join(" ")
}

impl Error {
    /// Wraps the cause of a failure to do `what`.
    pub(crate) fn cannot<Cause: Display>(what: impl Display) -> impl FnOnce(Cause) -> Self {
        move |cause| {
            Unavailable::Cannot { action: what.to_string(), cause: cause.to_string() }.into()
        }
    }

    /// Takes the first error of a log whose lines read `shader.hlsl(3,5): error X3004: ...`.
    pub(crate) fn from_log(log: &str, time: Timing) -> Self {
        let line = log.lines().find(|line| line.contains("error")).unwrap_or(log).trim();
        // FXC puts its working folder before the name.
        let message = line.find("shader.hlsl").map_or(line, |start| &line[start..]);
        let number = message.split_once("error X").and_then(|(_, rest)| rest.split(':').next());
        Self::Refused {
            code: number.map(|number| format!("X{number}")),
            message: if message.is_empty() { "it gave no code and no reason" } else { message }
                .to_owned(),
            time,
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::TimedOut(limit) | Error::Stopped(limit) => Self::TimedOut(limit.as_secs()),
            other => Self::failed(other),
        }
    }
}
