//! One shader's cost on one back end, or why it has none.

use fp64_lab_kernel::{Backend, Fault, Stage};
use fp64_lab_source::Location;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::{Breakdown, CostVerdict, Estimate, Simulated};

/// What one entry point of a file costs on one back end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShaderCost {
    /// The file.
    pub name: String,
    /// The entry point or, in a file that has none, the function.
    pub entry_point: String,
    /// Its stage, if it is an entry point of one of the three usual ones.
    pub stage: Option<Stage>,
    /// The back end.
    pub backend: Backend,
    /// Its counts and verdict.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// Where its size comes from.
    pub breakdown: Breakdown,
    /// For HLSL, what its prediction was made from. It is not stored.
    #[serde(skip)]
    pub simulated: Option<Simulated>,
    /// What was assumed in counting it.
    pub notes: Vec<String>,
}

impl ShaderCost {
    /// Why it is over budget, if it is.
    pub fn excess(&self) -> Option<String> {
        let Estimate { inlined_size, verdict, counts } = &self.estimate;
        let is_over = *verdict == CostVerdict::OverBudget;
        is_over.then(|| format!("inlines to {inlined_size} operations{}", counts.excess()))
    }
}

/// A library, or an entry point of a file, that has no cost on one back end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Uncounted {
    /// The library or the file.
    pub name: String,
    /// The file's entry point.
    pub entry_point: Option<String>,
    /// The back end.
    pub backend: Backend,
    /// Whether that is by design.
    pub verdict: Gap,
    /// Why.
    pub reason: String,
    /// The user's line, if the reason is that naga panics on valid WGSL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub naga_panics_at: Option<Location>,
}

impl Uncounted {
    /// The row for code that met a fault.
    pub fn new(name: &str, entry_point: Option<&str>, backend: Backend, fault: &Fault) -> Self {
        Self {
            name: name.to_owned(),
            entry_point: entry_point.map(str::to_owned),
            backend,
            verdict: if matches!(fault, Fault::Unsupported(_)) {
                Gap::Unsupported
            } else {
                Gap::Error
            },
            reason: fault.to_string(),
            naga_panics_at: None,
        }
    }
}

/// Why there is no cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Gap {
    /// The back end cannot express the shader.
    Unsupported,
    /// Counting it failed.
    Error,
}
