//! Decides what a run's cells mean, given the baseline.

mod audits;
mod checks;
mod facts;
mod gaps;
mod numbers;
mod shader_costs;
mod shaders;
mod statistics;
mod unfused;

use std::collections::HashSet;

use self::numbers::Group;
use crate::names::some_of;
use crate::{
    Baseline, CodeCell, CodeStatus, CostCell, Finding, FlavorInfo, Index, Recorded, Results,
    Severity, Verdict,
};

/// The message for a flavor that nothing ran.
pub(crate) const UNTESTED: &str = "was not tested: every probe or runner skipped it";

impl Results {
    /// Sets the findings from the cells.
    pub fn assess(&mut self, baseline: &Baseline) {
        self.set_recorded_statistics(baseline);
        let index = self.index();
        let (mut findings, mut recorded) = (Vec::new(), Recorded::default());
        // An audit goes first, since it names the line from which a flavor's other findings come.
        for flavor in &self.flavors {
            findings.extend(flavor.assess_audit(baseline.audit(&flavor.name)));
        }
        for shader in &self.shaders {
            findings.extend(shader.assess_audit(baseline.shader(&shader.name)));
            findings.extend(shader.assess_coverage(&self.costs, baseline));
        }
        let has_subject = self.flavors.iter().any(|flavor| !flavor.is_meant_to_fail());
        for ((subject, target), cells) in self.groups() {
            if let Some((flavor, target)) = index.flavor_of(subject).zip(index.target(target)) {
                let known = baseline.known(target, subject);
                let is_unfused = self.is_unfused(&target.id());
                let group = Group { flavor, target, cells, known, is_unfused };
                if !(has_subject && flavor.is_meant_to_fail()) {
                    recorded.unrecorded.extend(group.is_unrecorded().then(|| target.id()));
                    group.unrecorded_probes().for_each(|probe| recorded.lacks(subject, probe));
                }
                findings.extend(group.findings(&index));
                recorded.digests.extend(group.recorded_digests());
            }
        }
        findings.extend(self.assess_checks(baseline, &mut recorded));
        findings.extend(self.code.iter().filter_map(|cell| cell.assess(&index)));
        for path in &self.orphans {
            let message = "no flavor has this snapshot, and no shader".to_owned();
            findings.push(Finding::regression(path.display().to_string(), None, message));
        }
        for cell in &self.costs {
            recorded.costs.extend(baseline.cost(cell).map(|size| (cell.id(), size)));
            findings.extend(cell.assess(&index, baseline));
        }
        findings.extend(self.assess_statistics(&index, baseline));
        for cell in &self.facts {
            findings.extend(index.target(&cell.target).and_then(|on| cell.assess(on, baseline)));
        }
        findings.extend(self.untested().into_iter().map(|one| one.untested(Severity::Reported)));
        self.note_missing(baseline, &mut recorded);
        findings.sort_by_key(|finding| finding.severity);
        (self.findings, self.recorded) = (findings, recorded);
    }

    /// The flavors that no runner could take. They are no failures, but must not pass unseen.
    pub(crate) fn untested(&self) -> Vec<&FlavorInfo> {
        if self.shard.is_some() || self.cells.iter().all(|cell| cell.subject.as_flavor().is_none())
        {
            return Vec::new();
        }
        let ran = self.cells.iter().filter(|cell| cell.verdict != Verdict::Skipped);
        let tested: HashSet<&str> = ran.filter_map(|cell| cell.subject.as_flavor()).collect();
        self.flavors.iter().filter(|one| !one.control && !tested.contains(&*one.name)).collect()
    }
}

impl CostCell {
    fn assess(&self, index: &Index, baseline: &Baseline) -> Option<Finding> {
        let (severity, mut message) = self.compare(baseline.cost(self), baseline.excuses(self))?;
        let shader = index.shader_of(&self.subject);
        // An entry point grows for what it calls, so its own name says too little.
        let advice = self.breakdown.as_ref().and_then(|causes| causes.advice.first());
        let advice = advice.filter(|it| shader.is_some() || it.is_refusal());
        let advice = advice.filter(|_| severity == Severity::Regression);
        message.extend(advice.map(|advice| format!("; {advice}")));
        let location = match shader {
            Some(shader) => shader.location(&self.op),
            None => index.flavor_of(&self.subject).and_then(|own| own.location(&self.op)),
        };
        Some(Finding::about(&self.subject, severity, self.id(), message).at(location))
    }
}

impl CodeCell {
    fn assess(&self, index: &Index) -> Option<Finding> {
        let mut message = self.fault()?;
        let location = match index.shader_of(&self.subject) {
            Some(shader) => {
                let changed = shader.changed_in(self);
                let names: Vec<_> = changed.iter().map(|one| format!("`{}`", one.name)).collect();
                message.extend((!names.is_empty()).then(|| format!(", in {}", some_of(&names))));
                let first = changed.first().copied().or(shader.functions.last());
                first.and_then(|function| function.location.clone())
            }
            None => index.flavor_of(&self.subject).and_then(FlavorInfo::first_location),
        };
        Some(Finding::about(&self.subject, Severity::Regression, self.id(), message).at(location))
    }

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
        Finding::about(&self.subject(), severity, self.name.clone(), UNTESTED.to_owned())
            .at(self.first_location())
    }

    /// `flavor/audit`.
    pub fn audit_id(&self) -> String {
        format!("{}/audit", self.name)
    }
}
