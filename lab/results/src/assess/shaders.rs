//! What a shader's audit means, given its `prove` list and the audit that was accepted.

use std::collections::HashSet;

use fp64_lab_audit::Verdict::{self, Broken, Proved, Unknown};

use crate::Severity::{self, Improvement, Known, Regression};
use crate::baseline::ShaderRecord;
use crate::names::some_of;
use crate::{Finding, ShaderAudit, ShaderInfo, declared_name};

/// A pair holds about 48 bits, and a sound rewrite of a function moves only the last few.
const AGREED_BITS: f64 = 40.0;

impl ShaderInfo {
    /// Every finding about its audit. `was` is its record, if it has one.
    pub(crate) fn assess_audit(&self, was: Option<&ShaderRecord>) -> Vec<Finding> {
        let Some(audit) = &self.audit else { return Vec::new() };
        let verdicts = audit.verdicts();
        let mut findings = Vec::new();
        for name in &self.prove {
            let found = verdicts.iter().filter(|(function, _)| declared_name(function) == name);
            let verdict = found.map(|(_, verdict)| *verdict).max().unwrap_or(Unknown);
            if verdict != Proved {
                let news = format!("must be proved, but is {verdict}");
                findings.push(self.explained(audit, name, self.proof_id(name), news));
            }
        }
        let broken = verdicts.iter().filter(|(_, verdict)| *verdict == Broken);
        let Some(was) = was else {
            findings.extend(broken.filter_map(|(name, _)| self.verdict(audit, name, None, Broken)));
            return findings;
        };
        findings.extend(self.changes_since(was));
        let accepted = broken.filter(|(name, _)| was.verdicts.get(*name) == Some(&Broken));
        let accepted: Vec<String> = accepted.map(|(name, _)| (*name).to_owned()).collect();
        if !accepted.is_empty() {
            let message = format!("is broken, as accepted, in {}", some_of(&accepted));
            findings.push(self.finding(Known, self.audit_id("*"), message));
        }
        findings
    }

    /// How its audit differs from an earlier one. A function comes before those that call it.
    pub(crate) fn changes_since(&self, was: &ShaderRecord) -> Vec<Finding> {
        let Some(audit) = &self.audit else { return Vec::new() };
        let verdicts = audit.verdicts();
        let changed = verdicts.iter().filter_map(|&(name, now)| {
            self.verdict(audit, name, was.verdicts.get(name).copied(), now)
        });
        let mut findings: Vec<Finding> = changed.collect();
        let worse = findings.iter().filter(|finding| finding.severity == Regression);
        let worse: HashSet<String> = worse.map(|finding| finding.subject.clone()).collect();
        findings.extend(self.new_harms(audit, was).filter(|it| !worse.contains(&it.subject)));
        // With the same code, other results would be down to the lab's own version.
        if was.source != self.digest {
            findings.extend(verdicts.iter().filter_map(|(name, _)| self.drift(audit, name, was)));
        }
        let audited: HashSet<&str> = verdicts.iter().map(|(name, _)| *name).collect();
        let gone = was.verdicts.keys().filter(|name| !audited.contains(name.as_str()));
        let gone: Vec<String> = gone.cloned().collect();
        if !gone.is_empty() {
            let message = format!(
                "is recorded with a verdict for {}, and has none now; this could hide a regression",
                some_of(&gone)
            );
            findings.push(self.finding(Regression, self.subject().records_id(), message));
        }
        findings
    }

    /// Whether a record has each verdict and each result that accepting the audit would store.
    pub(super) fn is_covered_by(&self, record: Option<&ShaderRecord>) -> bool {
        let Some(due) = ShaderRecord::of(self).filter(|due| !due.verdicts.is_empty()) else {
            return true;
        };
        record.is_some_and(|record| {
            due.verdicts.keys().all(|name| record.verdicts.contains_key(name))
                && due.results.keys().all(|name| record.results.contains_key(name))
        })
    }

    fn verdict(
        &self,
        audit: &ShaderAudit,
        name: &str,
        was: Option<Verdict>,
        now: Verdict,
    ) -> Option<Finding> {
        let news = match was {
            None if now == Broken => "is broken under fast-math".to_owned(),
            None => return None,
            Some(was) if was == now => return None,
            Some(Proved) => format!("is no longer proved, but {now}"),
            // `unknown` ranks above `broken`, but nothing more can be seen in such a function.
            Some(was) if now > was || now == Unknown => format!("was {was}, and is now {now}"),
            Some(was) => {
                let message = format!("is now {now}; it was {was}");
                let finding = self.finding(Improvement, self.audit_id(name), message);
                return Some(finding.at(self.location(name)));
            }
        };
        Some(self.explained(audit, name, self.audit_id(name), news))
    }

    /// The `broken` findings that the record does not have. Each recorded one excuses one.
    fn new_harms<'a>(
        &'a self,
        audit: &'a ShaderAudit,
        was: &ShaderRecord,
    ) -> impl Iterator<Item = Finding> + use<'a> {
        let mut accepted = was.broken.clone();
        audit.harms.iter().filter_map(move |harm| {
            let keys = accepted.entry(harm.function.clone()).or_default();
            if let Some(at) = keys.iter().position(|key| *key == harm.key) {
                keys.swap_remove(at);
                return None;
            }
            let found = audit.audit.findings.get(harm.finding)?;
            let message = format!("has a new harmful finding: {}", found.message);
            let finding = self.finding(Regression, self.audit_id(&harm.function), message);
            Some(finding.at(found.location.clone()))
        })
    }

    /// A function that returned emulated doubles, and now returns others.
    fn drift(&self, audit: &ShaderAudit, name: &str, was: &ShaderRecord) -> Option<Finding> {
        let recorded = was.results.get(name)?;
        let message = match audit.pairs.get(name) {
            Some(pairs) => {
                let values = recorded.iter().zip(ShaderRecord::values(pairs));
                let differing = values.filter(|(was, now)| *was != now);
                let errors = differing.map(|(was, now)| ((now - was) / was).abs().min(1.0));
                let bits = -errors.reduce(f64::max)?.log2();
                if bits >= AGREED_BITS {
                    return None;
                }
                let is_dropped = pairs.iter().all(|[_, low]| *low == 0.0);
                let how = if is_dropped { ": its low word is now always zero" } else { "" };
                format!("agrees with its recorded results to only {:.0} bits{how}", bits.abs())
            }
            None => "no longer gives a finite pair on the inputs that are recorded".to_owned(),
        };
        Some(self.finding(Regression, self.results_id(name), message).at(self.location(name)))
    }

    /// A regression of one function, with a finding in it that gives it its verdict.
    ///
    /// The audit reports a line once, for whichever function reached it, so there may be none.
    fn explained(&self, audit: &ShaderAudit, name: &str, id: String, news: String) -> Finding {
        let is_its_own = |found: &&fp64_lab_audit::Finding| {
            [&*found.function, declared_name(&found.function)].contains(&name)
                || found.location.as_ref().is_some_and(|at| self.function_at(at) == Some(name))
        };
        let functions = audit.audit.functions.iter();
        let named = functions.filter(|one| one.name == name || declared_name(&one.name) == name);
        let verdict = named.map(|function| function.verdict).max();
        let mut alike = audit.audit.findings.iter().filter(|found| Some(found.verdict) == verdict);
        let worst = alike.find(is_its_own);
        let message = worst.map_or(news.clone(), |worst| format!("{news}: {}", worst.message));
        let location = worst.and_then(|worst| worst.location.clone()).or(self.location(name));
        self.finding(Regression, id, message).at(location)
    }

    pub(super) fn finding(&self, severity: Severity, id: String, message: String) -> Finding {
        Finding::about(&self.subject(), severity, id, message)
    }
}
