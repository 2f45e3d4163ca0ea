//! Scores the audit's `broken` on shaders with real faults, and on engines' ordinary ones.
//!
//! docs/harm-score.md has the method, and the form of a case. `--nocapture` shows the score.

#![cfg(test)]

#[path = "../imports/crates.rs"]
mod crates;
#[path = "../engines/scenes.rs"]
mod scenes;
#[path = "../support/mod.rs"]
pub mod support;

mod harmful;
mod ordinary;
mod running;
mod score;
mod truth;
