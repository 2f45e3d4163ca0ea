//! What it means that some records are missing, or are no longer checked.

use std::collections::BTreeSet;

use crate::names::some_of;
use crate::{Baseline, Finding, Recorded, Results, Severity, Subject, Target, Unchecked};

impl Recorded {
    /// Notes that something of a subject's ran and has no record.
    pub(super) fn lacks(&mut self, subject: &Subject, what: &str) {
        self.missing.entry(subject.to_string()).or_default().insert(what.to_owned());
    }
}

impl Results {
    /// Notes the costs and audits that have no record, as when one of the baseline's files is lost.
    ///
    /// A flavor with no record of any kind is left out, since its runners are named instead.
    pub(super) fn note_missing(&self, baseline: &Baseline, recorded: &mut Recorded) {
        let flavors = baseline.flavors();
        let is_due = |subject: &Subject| subject.as_flavor().is_none_or(|it| flavors.contains(it));
        let costs = self.costs.iter().filter(|cell| baseline.cost(cell).is_none());
        for cell in costs.filter(|cell| is_due(&cell.subject)) {
            recorded.lacks(&cell.subject, "its costs");
        }
        for flavor in self.flavors.iter().filter(|one| one.audit.is_some()) {
            if baseline.audit(&flavor.name).is_none() && is_due(&flavor.subject()) {
                recorded.lacks(&flavor.subject(), "its audit");
            }
        }
        for shader in &self.shaders {
            if !shader.is_covered_by(baseline.shader(&shader.name)) {
                recorded.lacks(&shader.subject(), "its audit");
            }
        }
    }

    /// Adds a finding for each of these to a run that has been assessed.
    ///
    /// Records of the very code that ran would show nothing new. Any others could hide a
    /// regression, as when a flavor is renamed and loses a fence at once, so they fail the run.
    pub fn note_unchecked(&mut self, records: impl IntoIterator<Item = Unchecked>) {
        for Unchecked { subject, mut message, sources } in records {
            let is_recorded = |digest| sources.contains(digest);
            let is_same_code = match self.flavor_of(&subject) {
                Some(own) if own.is_meant_to_fail() && !own.must_hold() => continue,
                Some(own) => is_recorded(&own.digest),
                // A fault's shader is no code of the user's, so its records hide nothing of theirs.
                None if subject.as_fault().is_some() => true,
                None if subject.as_shader().is_some() => {
                    self.shaders.iter().any(|renamed| is_recorded(&renamed.digest))
                }
                None => self.flavors.iter().any(|renamed| is_recorded(&renamed.digest)),
            };
            let severity = if is_same_code { Severity::Reported } else { Severity::Regression };
            if !is_same_code {
                message += "; the code has changed too, so this could hide a regression";
            }
            self.note_gap(Finding::about(&subject, severity, subject.records_id(), message));
        }
    }

    /// The same for the recorded targets that the configuration's own `runners` do not select.
    ///
    /// CI's jobs name their own runners and may still check them, so this fails nothing.
    pub fn note_unselected(&mut self, baseline: &Baseline, is_selected: impl Fn(&Target) -> bool) {
        let left_out = baseline.targets().filter(|target| !is_selected(target)).map(Target::id);
        let left_out = Vec::from_iter(left_out.collect::<BTreeSet<_>>());
        if !left_out.is_empty() {
            let names = some_of(&left_out);
            let message = format!("has records on {names}, which `runners` leaves out");
            let finding = Finding::regression("baseline".to_owned(), None, message);
            self.note_gap(Finding { severity: Severity::Reported, ..finding });
        }
    }

    fn note_gap(&mut self, finding: Finding) {
        self.recorded.unchecked.insert(finding.subject.clone());
        self.findings.push(finding);
        self.findings.sort_by_key(|finding| finding.severity);
    }
}
