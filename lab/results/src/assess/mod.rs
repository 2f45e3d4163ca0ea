//! Decides what a run's cells mean, given the baseline.

mod audits;
mod facts;
mod gaps;
mod numbers;

use std::collections::HashSet;

use self::numbers::Group;
use crate::{
    Baseline, CodeCell, CodeStatus, Finding, FlavorInfo, Recorded, Results, Severity, Verdict,
};

/// The message for a flavor that nothing ran.
pub(crate) const UNTESTED: &str = "was not tested: every probe or runner skipped it";

impl Results {
    /// Sets the findings from the cells.
    pub fn assess(&mut self, baseline: &Baseline) {
        let index = self.index();
        let (mut findings, mut recorded) = (Vec::new(), Recorded::default());
        // An audit goes first, since it names the line from which a flavor's other findings come.
        for flavor in &self.flavors {
            findings.extend(flavor.assess_audit(baseline.audit(&flavor.name)));
        }
        let has_subject = self.flavors.iter().any(|flavor| !flavor.is_meant_to_fail());
        for ((subject, target), cells) in self.groups() {
            if let Some((flavor, target)) = index.flavor_of(subject).zip(index.target(target)) {
                let known = baseline.known(target, subject);
                let group = Group { flavor, target, cells, known };
                if group.is_unrecorded() && !(has_subject && flavor.is_meant_to_fail()) {
                    recorded.unrecorded.insert(target.id());
                }
                findings.extend(group.findings(&index));
                recorded.digests.extend(group.recorded_digests());
            }
        }
        for cell in &self.code {
            let regression = |message| Finding {
                location: index.flavor_of(&cell.subject).and_then(FlavorInfo::first_location),
                ..Finding::regression(cell.id(), cell.subject.as_flavor(), message)
            };
            findings.extend(cell.fault().map(regression));
        }
        for path in &self.orphans {
            let message = "no flavor has this snapshot".to_owned();
            findings.push(Finding::regression(path.display().to_string(), None, message));
        }
        for cell in &self.costs {
            let was = baseline.cost(cell);
            recorded.costs.extend(was.map(|size| (cell.id(), size)));
            if let Some((severity, message)) = cell.compare(was, baseline.was_over_budget(cell)) {
                let location =
                    index.flavor_of(&cell.subject).and_then(|own| own.location(&cell.op));
                let (subject, flavor) = (cell.id(), cell.subject.as_flavor().map(str::to_owned));
                findings.push(Finding { severity, subject, flavor, message, location });
            }
        }
        for cell in &self.facts {
            findings.extend(index.target(&cell.target).and_then(|on| cell.assess(on, baseline)));
        }
        findings.extend(self.untested().into_iter().map(|one| one.untested(Severity::Reported)));
        findings.sort_by_key(|finding| finding.severity);
        (self.findings, self.recorded) = (findings, recorded);
    }

    /// The flavors that no runner could take. They are no failures, but must not pass unseen.
    pub(crate) fn untested(&self) -> Vec<&FlavorInfo> {
        if self.shard.is_some() || self.cells.is_empty() {
            return Vec::new();
        }
        let ran = self.cells.iter().filter(|cell| cell.verdict != Verdict::Skipped);
        let tested: HashSet<&str> = ran.filter_map(|cell| cell.subject.as_flavor()).collect();
        self.flavors.iter().filter(|one| !one.control && !tested.contains(&*one.name)).collect()
    }
}

impl CodeCell {
    /// Why it fails the run, if it does.
    fn fault(&self) -> Option<String> {
        Some(match self.status {
            CodeStatus::Matches | CodeStatus::Unchecked | CodeStatus::Unsupported => return None,
            CodeStatus::Renamed => "differs from its snapshot, in names only".to_owned(),
            CodeStatus::Changed => "differs from its snapshot".to_owned(),
            CodeStatus::Missing => "has no snapshot".to_owned(),
            CodeStatus::Invalid => {
                format!("is invalid: {}", self.detail.as_deref().unwrap_or_default())
            }
        })
    }
}

impl FlavorInfo {
    pub(crate) fn untested(&self, severity: Severity) -> Finding {
        Finding {
            severity,
            subject: self.name.clone(),
            flavor: Some(self.name.clone()),
            message: UNTESTED.to_owned(),
            location: self.first_location(),
        }
    }

    /// `flavor/audit`.
    pub fn audit_id(&self) -> String {
        format!("{}/audit", self.name)
    }
}
