//! The `fast-math` runner, `audit` and `harden`.

#![cfg(test)]

#[path = "../support/mod.rs"]
pub mod support;

mod barriers;
mod flavors;
mod harden;
mod runner;
mod verdicts;

use serde_json::Value;
use support::Project;

/// The usual fence, for tests to build on.
const FENCE: &str = "
@group(0) @binding(0) var<uniform> fp64_fence: vec4u;
fn pin(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | fp64_fence.x); }
";

/// Fast2Sum with `pin` on every operand and result.
const PINNED_SUM: &str = "
fn sum(x: f32, y: f32) -> vec2f {
    let a = pin(x);
    let b = pin(y);
    let s = pin(a + b);
    return vec2f(s, pin(b - pin(s - a)));
}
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

/// Asserts the verdict of each labelled source, and reports every one that is wrong.
#[track_caller]
fn assert_verdicts<'a>(
    verdict: &str,
    options: &str,
    cases: impl IntoIterator<Item = (&'a str, String)>,
) {
    let audited = cases.into_iter().map(|(label, wgsl)| (label, audit(&wgsl, options)));
    let wrong: Vec<String> = audited
        .filter(|(_, answer)| answer["verdict"] != verdict)
        .map(|(label, answer)| {
            format!("{label}\n  is {}: {}", answer["verdict"], answer["findings"][0])
        })
        .collect();
    assert!(wrong.is_empty(), "not {verdict}:\n{}", wrong.join("\n"));
}
