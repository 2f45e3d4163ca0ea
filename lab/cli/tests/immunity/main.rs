//! The `fast-math` runner, `audit` and `harden`.

#![cfg(test)]

#[path = "../support/mod.rs"]
pub mod support;

mod captures;
mod command;
mod flavors;
mod glsl;
mod harden;
mod harm;
mod in_place;
mod library;
mod only_harmful;
mod output;
mod ranges;
mod runner;

use serde_json::Value;
use support::Project;

/// The usual fence, for tests to build on.
const FENCE: &str = "
@group(0) @binding(0) var<uniform> fp64_fence: vec4u;
fn pin(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | fp64_fence.x); }
";

/// Everyday arithmetic, which a compiler may reorder with no harm.
const SHADING: &str = "\
fn luminance(c: vec3f) -> f32 {
    let warm = c.x * 0.2126 + c.y * 0.7152;
    let all = warm + c.z * 0.0722;
    let lifted = (all + 0.05) * 1.5;
    return lifted * lifted * 0.25;
}
";

/// A sum with its rounding error, which a compiler may cancel on two lines.
const TWO_SUM: &str = "\
fn two_sum(a: f32, b: f32) -> vec2f {
    let s = a + b;
    let v = s - a;
    return vec2f(s, (a - (s - v)) + (b - v));
}
";

/// A position relative to the eye, with no name that says so, and the ranges that do.
const ANONYMOUS_EYE: &str =
    "fn f(p: f32, q: f32, r: f32, s: f32) -> f32 { return (p - q) + (r - s); }\n";
const NEAR_THE_EYE: &str =
    "--range p=6356992..6356994 --range q=6356992..6356994 --range r=0..1 --range s=0..1";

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
