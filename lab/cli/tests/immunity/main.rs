//! The `fast-math` runner, `audit` and `harden`.

#![cfg(test)]

#[path = "../support/mod.rs"]
pub mod support;

mod command;
mod flavors;
mod glsl;
mod harden;
mod in_place;
mod library;
mod runner;

use serde_json::Value;
use support::Project;

/// The usual fence, for tests to build on.
const FENCE: &str = "
@group(0) @binding(0) var<uniform> fp64_fence: vec4u;
fn pin(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | fp64_fence.x); }
";

/// Audits some WGSL, and checks that the exit status goes with the verdict.
#[track_caller]
fn audit(wgsl: &str, options: &str) -> Value {
    let project = Project::empty();
    project.write("shader.wgsl", wgsl);
    let output = project.command(&format!("audit shader.wgsl {options} --format json")).output();
    let ran = support::Ran::from(output.unwrap());
    let answer: Value = serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{}", ran.err));
    assert_eq!(ran.status, i32::from(answer["verdict"] != "proved"));
    answer
}
