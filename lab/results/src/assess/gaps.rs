//! What it means that some records are no longer checked.

use std::collections::BTreeSet;

use crate::names::some_of;
use crate::{Baseline, Finding, Results, Severity, Target, Unchecked};

impl Results {
    /// Adds a finding for each of these to a run that has been assessed.
    ///
    /// Records of the very code that ran would show nothing new. Any others could hide a
    /// regression, as when a flavor is renamed and loses a fence at once, so they fail the run.
    pub fn note_unchecked(&mut self, records: impl IntoIterator<Item = Unchecked>) {
        for Unchecked { flavor, mut message, sources } in records {
            let is_recorded = |digest| sources.contains(digest);
            let is_same_code = match self.flavor(&flavor) {
                Some(own) if own.is_meant_to_fail() && !own.must_hold() => continue,
                Some(own) => is_recorded(&own.digest),
                None => self.flavors.iter().any(|renamed| is_recorded(&renamed.digest)),
            };
            let severity = if is_same_code { Severity::Reported } else { Severity::Regression };
            if !is_same_code {
                message += "; the code has changed too, so this could hide a regression";
            }
            self.note_gap(severity, format!("{flavor}/records"), Some(flavor), message);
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
            self.note_gap(Severity::Reported, "baseline".to_owned(), None, message);
        }
    }

    fn note_gap(
        &mut self,
        severity: Severity,
        subject: String,
        flavor: Option<String>,
        message: String,
    ) {
        self.recorded.unchecked.insert(subject.clone());
        self.findings.push(Finding { severity, subject, flavor, message, location: None });
        self.findings.sort_by_key(|finding| finding.severity);
    }
}
