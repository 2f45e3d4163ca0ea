//! What a real compiler made of a shader, which overrules what was predicted of it.

use serde::{Deserialize, Serialize};

/// What Microsoft's compilers made of one shader's HLSL.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "outcome")]
pub enum Measurement {
    /// FXC compiled it.
    Compiled {
        /// Its CPU time. Of several runs it is the quickest, since a busy machine only ever adds to it.
        seconds: f64,
        /// The size of FXC's output, which is what a driver compiles next.
        instructions: Option<u64>,
    },
    /// FXC or DXC gave no code.
    Refused {
        /// The compiler and its version.
        compiler: String,
        /// Its first error.
        reason: String,
    },
    /// FXC was stopped once it had used the whole budget.
    Stopped {
        /// The CPU time that it needs more than.
        seconds: f64,
    },
    /// FXC had not finished at the time limit, so nothing shows that it is within the budget.
    TimedOut {
        /// The time limit.
        limit_seconds: u64,
    },
}

impl Measurement {
    /// The code of FXC's error, such as `X3511`, if it refused the shader with one.
    pub fn refusal_code(&self) -> Option<&str> {
        let Self::Refused { reason, .. } = self else { return None };
        let (_, rest) = reason.split_once("error ")?;
        rest.split(':').next().filter(|code| code.starts_with('X'))
    }
}
