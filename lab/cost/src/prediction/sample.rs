//! What is stored of one shader that FXC was timed on. Its code is not.

use serde::{Deserialize, Serialize};

use crate::{FxcCounts, Route};

/// The project of the shaders that the lab writes itself.
pub const GENERATED: &str = "generated";
/// A shader that is quicker than this counts for less in a fit, since most are and none is waited for.
const QUICK_SECONDS: f64 = 0.03;
const QUICK_IMPORTANCE: f64 = 0.2;
/// A generated shader counts for less too, since real ones are to be predicted.
const GENERATED_IMPORTANCE: f64 = 0.4;

/// One shader's counts, and FXC's time on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The engine or library that it is from, or `generated`. Projects are held out whole.
    pub project: String,
    /// The shader's name, with its entry point.
    pub name: String,
    /// If it is a chain of a library's twoSum, the calls in the chain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub two_sums: Option<u32>,
    /// What FXC did.
    #[serde(flatten)]
    pub run: Run,
    /// The translator that wrote its HLSL.
    pub route: Route,
    /// What the simulation of FXC counted.
    pub counts: FxcCounts,
}

impl Sample {
    /// How much its error counts in a fit.
    pub(super) fn importance(&self) -> f64 {
        let by_time = if self.run.seconds < QUICK_SECONDS { QUICK_IMPORTANCE } else { 1.0 };
        by_time * if self.project == GENERATED { GENERATED_IMPORTANCE } else { 1.0 }
    }
}

/// One real run of FXC. It holds for as long as the HLSL is the same, however that is counted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// A hash of the HLSL.
    pub digest: String,
    /// How it ended.
    pub outcome: Outcome,
    /// The CPU time that FXC took.
    pub seconds: f64,
    /// Whether other programs were running. They share FXC's caches, and add even to its CPU time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_busy: bool,
}

/// How a run of FXC ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It gave code.
    Compiled,
    /// It was stopped, so its time is a lower bound.
    Stopped,
    /// It refused the shader or crashed, so its time says nothing.
    Refused,
}
