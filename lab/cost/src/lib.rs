//! Static compile cost of generated shader code.
//!
//! [`analyse_spirv`] and [`analyse_msl`] count each function once, into a [`CallGraph`]. Any of its
//! functions then gives its [`Cost`] with every call inlined, and a [`Breakdown`] of that cost.
//! A [`Budget`] judges a cost, with the fitted [`Model`] of FXC's time. A [`File`] does all of that
//! for a user's WGSL or GLSL.

mod advice;
mod breakdown;
mod budget;
mod explain;
mod file;
mod fxc;
mod glsl_names;
mod graph;
mod growth;
mod measurement;
mod msl;
mod origin;
mod prediction;
mod rows;
mod simulated;
mod simulation;
mod spirv;
mod translation;
mod translators;
pub mod units;
mod work;

pub use advice::{Advice, After, Remedy};
pub use breakdown::{Breakdown, CallShare, FunctionShare, LoopShare};
pub use budget::{Budget, CostVerdict, Counts, Estimate, Seconds};
pub use explain::Judged;
pub use file::{Counting, EntryCode, File, Inspection};
pub use fxc::{FxcLimit, beyond_fxc};
pub use graph::{CallGraph, Cost, Root};
pub use growth::Level;
pub use measurement::Measurement;
pub use msl::analyse_msl;
pub use origin::Origin;
pub use prediction::{Accuracy, CeilingPoint, Model, Outcome, Prediction, Run, Sample, corpus};
pub use rows::{Gap, ShaderCost, Uncounted};
pub use simulated::Simulated;
pub use simulation::{
    CallSite, Change, FxcCounts, FxcRefusal, Program, Route, Simulation, Site, UnrollReason,
    UnrolledLoop,
};
pub use spirv::{analyse_lined, analyse_spirv};
pub use translation::{Compile, call_graph, lined_graph};
pub use translators::{GlslTranslators, NagaAlone, Translators};
pub use work::{OpClass, Work};

/// Why code could not be counted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The words are not a usable module.
    #[error("cannot read the SPIR-V: {0}")]
    Spirv(String),
    /// The code has no entry point.
    #[error("the code has no entry point")]
    NoEntryPoint,
    /// No function has this name.
    #[error("the code has no function `{0}`; only what the entry point calls is translated")]
    NoFunction(String),
    /// A fit needs more timings.
    #[error("too few shaders finished to fit a model; raise --time-limit")]
    TooFewSamples,
}
