//! What the checks of shaders and of known faults mean, given their records.

use std::collections::{BTreeMap, BTreeSet};

use crate::names::some_of;
use crate::{
    Baseline, Cell, Finding, Index, Known, Recorded, Results, Severity, Subject, Target, Verdict,
};

impl Results {
    /// Every finding about the cells of checks. Those of shaders that have no record go in `recorded`.
    pub(super) fn assess_checks(
        &self,
        baseline: &Baseline,
        recorded: &mut Recorded,
    ) -> Vec<Finding> {
        let index = self.index();
        let mut by_subject: BTreeMap<&Subject, Vec<&Cell>> = BTreeMap::new();
        for cell in self.cells.iter().filter(|cell| cell.subject.as_flavor().is_none()) {
            by_subject.entry(&cell.subject).or_default().push(cell);
        }
        let mut findings = Vec::new();
        for (subject, cells) in by_subject {
            let mut gone = BTreeSet::new();
            for target in &self.targets {
                let (id, known) = (target.id(), baseline.known(target, subject));
                let own = Vec::from_iter(cells.iter().copied().filter(|cell| cell.target == id));
                findings.extend(own.iter().filter_map(|cell| cell.assess(target, &known, &index)));
                if subject.as_shader().is_none() {
                    continue;
                }
                let ran = own.iter().filter(|cell| cell.verdict != Verdict::Skipped);
                for cell in ran.filter(|cell| known.probe(&cell.probe).is_none()) {
                    match known.is_empty() {
                        true => _ = recorded.unrecorded.insert(id.clone()),
                        false => recorded.lacks(subject, &cell.probe),
                    }
                }
                // In merged results, a shader need not have been put to every target.
                let present = if own.is_empty() { &cells } else { &own };
                let lost = known.probes().into_iter().filter(|(function, record)| {
                    record.verdict != Verdict::Skipped
                        && !present.iter().any(|cell| cell.probe == **function)
                });
                gone.extend(lost.map(|(function, _)| function.clone()));
            }
            findings.extend(vanished(subject, gone));
            findings.extend(never_compared(subject, &cells));
        }
        findings
    }
}

fn vanished(subject: &Subject, functions: BTreeSet<String>) -> Option<Finding> {
    let names = Some(Vec::from_iter(functions)).filter(|names| !names.is_empty())?;
    let message = format!(
        "is recorded with a check of {}, and has none now; this could hide a regression",
        some_of(&names)
    );
    Some(Finding::about(subject, Severity::Regression, subject.records_id(), message))
}

/// A shader that every runner skipped is no failure, but must not pass unseen.
fn never_compared(subject: &Subject, cells: &[&Cell]) -> Option<Finding> {
    let is_skipped = cells.iter().all(|cell| cell.verdict == Verdict::Skipped);
    let first = cells.first().filter(|_| is_skipped && subject.as_shader().is_some())?;
    let message = format!("had no result compared on any runner: {}", first.outcome());
    Some(Finding::about(subject, Severity::Reported, format!("{subject}/checks"), message))
}

impl Cell {
    fn assess(&self, target: &Target, known: &Known, index: &Index) -> Option<Finding> {
        // A known fault is expected to show, so only a change in it is news.
        let is_difference = self.verdict.is_failure() && self.subject.as_shader().is_some();
        let (severity, message) = match known.probe(&self.probe) {
            None => is_difference.then(|| (Severity::Regression, self.outcome()))?,
            Some(known) => match self.compare(known.record) {
                Some((severity, message)) => match &target.changes_since(known.target)[..] {
                    [] => (severity, message),
                    beneath => (severity, format!("{message} ({})", beneath.join("; "))),
                },
                None if is_difference => (Severity::Known, known.subject.excuse(self)),
                None => return None,
            },
        };
        let location = index.shader_of(&self.subject).and_then(|own| own.location(&self.probe));
        Some(Finding::about(&self.subject, severity, self.id().to_string(), message).at(location))
    }
}
