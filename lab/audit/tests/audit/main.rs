//! The proof and the search for witnesses, on WGSL.

#![cfg(test)]

mod barriers;
mod cases;
mod constants;
mod verdicts;

use fp64_lab_audit::{Audit, Audited, Finding, Rule, Verdict};
use fp64_lab_source::ShaderFile;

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

/// Audits one function of some WGSL, or else all of them, as the command does.
fn audited(wgsl: &str, function: Option<&str>) -> Audited {
    let text = Some(wgsl.to_owned());
    let file = ShaderFile { path: "shader.wgsl".into(), text, ..ShaderFile::default() };
    let query = fp64_lab_audit::Query { function, ..Default::default() };
    Audited::file(&file, Vec::new(), query, &|_, _| panic!("these cases are WGSL"), drop).unwrap()
}

fn audit(wgsl: &str, function: Option<&str>) -> Audit {
    audited(wgsl, function).audit
}

/// The first finding under a rule.
fn finding(audit: &Audit, rule: Rule) -> Option<&Finding> {
    audit.findings.iter().find(|finding| finding.rule == rule)
}

fn line(finding: &Finding) -> usize {
    finding.location.as_ref().unwrap().line
}

/// Asserts the verdict of each labelled source, and reports every one that is wrong.
#[track_caller]
fn assert_verdicts<'a>(
    verdict: Verdict,
    function: Option<&str>,
    cases: impl IntoIterator<Item = (&'a str, String)>,
) {
    let audited = cases.into_iter().map(|(label, wgsl)| (label, audit(&wgsl, function)));
    let wrong: Vec<String> = audited
        .filter(|(_, audit)| audit.verdict != verdict)
        .map(|(label, audit)| {
            format!("{label}\n  is {}: {:?}", audit.verdict, audit.findings.first())
        })
        .collect();
    assert!(wrong.is_empty(), "not {verdict}:\n{}", wrong.join("\n"));
}
