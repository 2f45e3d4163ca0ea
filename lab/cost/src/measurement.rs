//! What a real compiler made of a shader, which overrules what was predicted of it.

use serde::{Deserialize, Serialize};

use crate::{Budget, CostVerdict, Counts};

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

impl Budget {
    /// Replaces the `verdict` that was predicted for HLSL of `size` operations with the measured one.
    pub fn overrule(
        &self,
        size: u64,
        verdict: &mut CostVerdict,
        counts: &mut Counts,
        measurement: Measurement,
    ) {
        let predicted = *verdict;
        *verdict = match measurement {
            Measurement::Refused { .. } => CostVerdict::OverBudget,
            // FXC needs more than the limit, so this can only make the verdict worse.
            Measurement::TimedOut { limit_seconds } => {
                predicted.max(self.of_fxc_seconds((limit_seconds as f64).next_up()))
            }
            Measurement::Compiled { seconds, instructions } => {
                counts.fxc_limits.clear();
                // One vector operation may take several instructions, and the budget counts it once.
                let size = instructions.map_or(size, |instructions| instructions.min(size));
                self.of_size(size).max(self.of_fxc_seconds(seconds))
            }
        };
        (counts.predicted_verdict, counts.measured) = (Some(predicted), Some(measurement));
    }
}

impl Counts {
    /// Whether a compiler refuses the shader, as measured or else as predicted.
    pub fn is_refused(&self) -> bool {
        !self.fxc_limits.is_empty() || matches!(self.measured, Some(Measurement::Refused { .. }))
    }
}
