//! What a real compiler made of a shader, which overrules what was predicted of it.

use serde::{Deserialize, Serialize};

/// What Microsoft's compilers made of one shader's HLSL.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "outcome")]
pub enum Measurement {
    /// FXC compiled it.
    Compiled {
        /// The CPU time of the quickest run, since a busy machine only ever adds to it.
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
    /// FXC was stopped.
    TimedOut {
        /// The time limit.
        limit_seconds: u64,
    },
}
