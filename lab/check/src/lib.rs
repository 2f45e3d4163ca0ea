//! Runs any shader on every runner, and judges its results by what the language allows.
//!
//! A shader is split into [`Unit`]s, one for each function and entry point. [`Values`] gives each
//! input a value in each numbered case. The reference runs first: it leaves out the cases that are
//! undefined, and says of each result what a runner may give. [`check`] then runs the rest, and pins
//! each difference on a tool.
//!
//! A [`Signature`] tells the cause of one difference from another's, and a [`KnownFault`] keeps one
//! with the shader that shows it.

mod blame;
mod cause;
mod entry;
mod field;
mod harness;
mod interface;
mod lanes;
mod run;
mod suite;
mod trial;
mod unit;
mod values;
mod wgsl;

pub use cause::{Signature, constructs, gist};
pub use fp64_lab_source::Range;
pub use lanes::LaneCall;
pub use run::{UNITS_AT_ONCE, check, symptom};
pub use suite::{Header, KnownFault};
pub use unit::{Cases, Effort, Unit};
pub use values::Values;
pub use wgsl::units_of_wgsl;
