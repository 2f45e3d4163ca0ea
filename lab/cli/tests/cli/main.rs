//! The main job, through the real binary.

#![cfg(test)]

#[path = "../support/mod.rs"]
pub mod support;

mod baseline;
mod built_in;
mod cache;
mod call;
mod configuration;
mod conventions;
mod emit;
mod eval;
#[cfg(target_os = "linux")]
mod faults;
mod fence;
mod glsl;
mod help;
mod limits;
mod luma;
mod manual;
mod snapshots;
