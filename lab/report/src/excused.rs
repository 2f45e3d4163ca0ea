//! What `accept` is about to excuse.

use std::collections::BTreeSet;

use fp64_lab_results::{CostCell, Finding, Results, Severity, Verdict};

use crate::news::{Subjects, counted};
use crate::order::{distinct, grouped};
use crate::repair::repairs;
use crate::terminal::plain;

/// The regressions that a record excuses. None excuses a function that must be proved, or a shader
/// that FXC has refused.
pub fn findings(results: &Results) -> Vec<&Finding> {
    let subjects = Subjects::new(results, results.findings.iter());
    let refused = refused(results);
    let is_excused = |one: &&Finding| !subjects.is_proof(one) && !refused.contains(&one.subject);
    results.findings_of(Severity::Regression).filter(is_excused).collect()
}

/// The ids of the rows of costs that the real FXC refused.
fn refused(results: &Results) -> BTreeSet<String> {
    let is_refused = |cell: &&CostCell| cell.counts.measured.is_some() && cell.counts.is_refused();
    results.costs.iter().filter(is_refused).map(CostCell::id).collect()
}

/// A line for each flavor and runner whose regressions will no longer fail a run, and a count of
/// the new failures that never did.
pub fn terminal(results: &Results) -> String {
    let subjects = Subjects::new(results, results.findings.iter());
    let regressions = findings(results);
    let mut lines = Vec::new();
    if !regressions.is_empty() {
        let count = counted(regressions.len(), "failure");
        lines.push(format!("About to excuse {count}, which will no longer fail a run:"));
    }
    let alike = grouped(regressions, |&finding| match subjects.cell(finding) {
        Some(cell) => (finding.owner(), &cell.target),
        None => (finding.owner(), &finding.subject),
    });
    for group in alike {
        let [first, others @ ..] = &group[..] else { continue };
        let flavor = first.flavor.as_ref().and_then(|name| results.flavor(name));
        let is_immune = subjects.cell(first).is_some() && flavor.is_some_and(|one| one.immune);
        let claim = if is_immune { ", though it claims immunity" } else { "" };
        lines.push(format!("- {}: {}{claim}", first.subject, first.message));
        let probes: Vec<&str> =
            others.iter().filter_map(|one| Some(subjects.cell(one)?.probe.as_str())).collect();
        lines.extend((!probes.is_empty()).then(|| format!("    also {}", probes.join(", "))));
    }
    let unproved = results.findings_of(Severity::Regression).filter(|one| subjects.is_proof(one));
    lines.extend(unproved.map(|one| {
        format!("Not excused while `prove` lists it: {}: {}", one.subject, one.message)
    }));
    lines.extend(
        refused(results).iter().map(|id| format!("Not excused, since FXC refuses it: {id}")),
    );
    lines.extend(repairs(results).iter().map(ToString::to_string));

    let reported = results.findings_of(Severity::Reported).filter_map(|one| subjects.cell(one));
    let reported: Vec<_> = reported.filter(|cell| cell.verdict == Verdict::Fail).collect();
    if !reported.is_empty() {
        let flavors = distinct(reported.iter().map(|cell| cell.subject.name())).join(", ");
        let count = counted(reported.len(), "failure");
        lines.push(format!("Recording {count} of {flavors}. Such failures do not fail a run."));
    }
    lines.iter().map(|line| plain(line) + "\n").collect()
}
