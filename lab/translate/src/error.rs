//! Why naga refused a shader.

use std::ops::Range;

use fp64_lab_kernel::Fault;
use serde::{Deserialize, Serialize};

/// How naga says that a valid shader needs something that a back end lacks. Text is all that
/// naga-cli and other versions of naga have in common.
const LACKS_CAPABILITY: [&str; 4] = [
    "requires the `naga::valid::Capabilities::",
    "doesn't support the required feature",
    "FLOAT64) is not supported",
    "bitcast from Scalar(Scalar { kind: Uint, width: 8 })",
];

/// How naga's messages start when a name is not declared.
const UNKNOWN_NAME: [&str; 3] =
    ["no definition in scope", "invalid field accessor", "unknown type"];

/// A refusal, with the bytes of the WGSL that it points at.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
pub struct Error {
    /// What is wrong.
    pub message: String,
    /// Where, if naga knows.
    pub span: Option<Range<usize>>,
}

impl Error {
    /// A refusal that points at nothing.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: None }
    }

    /// Whether it says that the name which it points at is not declared.
    pub fn is_unknown_name(&self) -> bool {
        UNKNOWN_NAME.iter().any(|start| self.message.starts_with(start))
    }

    /// naga keeps the useful part of a message at the end of a chain of causes.
    pub(crate) fn with_causes(error: impl std::error::Error) -> Self {
        let first: &dyn std::error::Error = &error;
        let causes = std::iter::successors(Some(first), |cause| (*cause).source());
        Self::new(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }

    pub(crate) fn at(self, span: naga::Span) -> Self {
        Self { span: span.to_range(), ..self }
    }
}

impl From<Error> for Fault {
    /// A missing capability is a reason to skip. Any other refusal is a failure.
    fn from(error: Error) -> Self {
        let names_a_lack = |line: &&str| LACKS_CAPABILITY.iter().any(|words| line.contains(words));
        match error.message.lines().find(names_a_lack) {
            Some(line) => {
                Self::Unsupported(format!("it cannot be expressed here: {}", line.trim()))
            }
            None => Self::Untranslated(error.message),
        }
    }
}

impl From<naga::front::wgsl::ParseError> for Error {
    fn from(error: naga::front::wgsl::ParseError) -> Self {
        let parts: Vec<_> = std::iter::once(error.message()).chain(error.notes()).collect();
        let span = error.labels().next().and_then(|(span, _)| span.to_range());
        Self { message: parts.join("; "), span }
    }
}

impl From<Box<naga::WithSpan<naga::valid::ValidationError>>> for Error {
    fn from(error: Box<naga::WithSpan<naga::valid::ValidationError>>) -> Self {
        let innermost = error.spans().last().map(|(span, _)| *span);
        Self::with_causes(error.into_inner()).at(innermost.unwrap_or_default())
    }
}
