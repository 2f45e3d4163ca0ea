//! The proof, on the cases in `tests/cases`.
//!
//! A case file has a prelude, then cases. Each case starts with a line such as
//! `// f: exposed unfuse`, which gives the verdict of its function `f` and the rules or premises that must be
//! named. The case is audited alone, after the prelude. A proved case must name no other premise
//! than those, `hidden-word` and `normal-values`. A line such as `// assume: fused-fma` gives a condition.

use std::collections::BTreeSet;
use std::path::Path;

use fp64_lab_audit::{Audit, Condition, Subject, Verdict};
use fp64_lab_source::{Defines, Source};
use rayon::prelude::*;

fn audit(wgsl: &str, function: &str) -> Audit {
    let source = Source::from_text("case.wgsl", wgsl);
    let mut subject = Subject::file(&source, &Defines::default(), Some(function)).unwrap();
    let conditions = wgsl.lines().filter_map(|line| line.strip_prefix("// assume: "));
    subject.conditions.extend(conditions.map(|name| name.parse::<Condition>().unwrap()));
    subject.audit()
}

/// What is wrong with one case, if anything.
fn mismatch(prelude: &str, case: &str) -> Option<String> {
    let (expectation, code) = case.split_once('\n').unwrap();
    let mut expected = expectation.split_whitespace();
    let audit = audit(&[prelude, code].concat(), "f");
    let rules = audit.findings.iter().map(|finding| finding.rule.to_string());
    let premises = audit.assumptions.iter().map(|assumption| assumption.premise.to_string());
    let named: BTreeSet<String> =
        rules.chain(premises).filter(|x| x != "normal-values" && x != "hidden-word").collect();
    let is_verdict = expected.next().unwrap().split('|').any(|x| x == audit.verdict.to_string());
    let expected: BTreeSet<String> = expected.map(str::to_owned).collect();
    let is_named = if audit.verdict == Verdict::Proved {
        expected == named
    } else {
        expected.is_subset(&named)
    };
    let first = audit.findings.first().map_or("", |finding| &finding.drawn);
    (!is_verdict || !is_named)
        .then(|| format!("expected {case}but got {} {named:?}\n{first}\n", audit.verdict))
}

fn check(file: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(file);
    let text = std::fs::read_to_string(path).unwrap();
    let mut parts = text.split("// f: ");
    let (prelude, cases) = (parts.next().unwrap(), parts.collect::<Vec<_>>());
    assert!(!cases.is_empty());
    let wrong: Vec<String> = cases.par_iter().filter_map(|case| mismatch(prelude, case)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn only_the_listed_operations_are_accepted() {
    check("operations.wgsl");
}

#[test]
fn an_additive_fence_holds_unless_it_can_cancel_or_be_learnt() {
    check("additive-fences.wgsl");
}

#[test]
fn a_uniform_word_may_not_reach_a_condition_made_of_uniforms() {
    check("uniform-words.wgsl");
}

#[test]
fn workgroup_memory_and_atomics_are_held_to_the_rules_of_a_buffer() {
    check("shared-memory.wgsl");
}

#[test]
fn a_fused_fma_is_assumed_only_of_an_fma_that_stands_alone() {
    check("fused-fma.wgsl");
}

#[test]
fn an_assumption_names_its_own_line() {
    let wgsl = "@group(0) @binding(0) var fence: texture_2d<u32>;
        fn pin(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + textureLoad(fence, vec2i(), 0).x); }
        fn f(a: f32, b: f32, d: f32) -> vec2f {
            let whole = pin(floor(pin(pin(a) / pin(d))));
            return vec2f(whole, pin(pin(b) / pin(d)));
        }";
    let audit = audit(wgsl, "f");
    let lines = audit
        .assumptions
        .iter()
        .map(|x| (x.premise.to_string(), x.location.as_ref().unwrap().line));
    let expected = [("hidden-word", 2), ("accuracy", 4), ("accuracy", 5), ("normal-values", 4)];
    assert_eq!(
        lines.collect::<Vec<_>>(),
        expected.map(|(premise, line)| (premise.to_owned(), line))
    );
}
