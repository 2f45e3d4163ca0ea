//! `cost` and `calibrate`, through the real binary.

#![cfg(test)]

#[path = "../support/mod.rs"]
pub mod support;

mod advice;
mod asked;
mod calibration;
mod files;
mod flavors;
mod fxc;
mod generated;
mod glsl;
mod measured;
mod recorded_statistics;
mod rules;
mod simulated;
mod statistics;

use serde_json::Value;

/// The first row of an answer for one entry point or operation on one back end.
#[track_caller]
fn row<'a>(answer: &'a Value, entry_point: &str, backend: &str) -> &'a Value {
    support::rows(&answer["shaders"], &[("entry_point", entry_point), ("backend", backend)])[0]
}
