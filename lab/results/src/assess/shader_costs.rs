//! What it means that some of a shader has no cost.

use std::collections::HashSet;

use crate::names::some_of;
use crate::{Baseline, CostCell, Finding, Severity, ShaderInfo, Uncounted};

impl ShaderInfo {
    /// A finding for what each back end did not take, and one for the recorded costs that are gone.
    pub(super) fn assess_coverage(&self, cells: &[CostCell], baseline: &Baseline) -> Vec<Finding> {
        let subject = self.subject();
        let record = baseline.costs_of(&subject);
        let refusal = |((name, gap), id): ((&str, &Uncounted), String)| {
            let accepted = record.and_then(|costs| costs.uncounted.get(name));
            let is_accepted = accepted.is_some_and(|backends| backends.contains(&gap.backend));
            let severity = if is_accepted { Severity::Known } else { Severity::Regression };
            let why = gap.reason.lines().next().unwrap_or_default();
            self.finding(severity, id, format!("has no cost: {why}")).at(self.location(name))
        };
        let mut findings: Vec<Finding> = self.gaps().zip(self.gap_ids()).map(refusal).collect();

        let own = cells.iter().filter(|cell| cell.subject == subject);
        let counted: HashSet<_> = own.map(|cell| (&cell.op, cell.backend)).collect();
        let is_gone = |name: &String, backend| {
            self.counted_on.contains(&backend)
                && !counted.contains(&(name, backend))
                && !self.is_refused(name, backend)
        };
        let recorded = record.into_iter().flat_map(|costs| &costs.inlined_size);
        let gone = recorded.filter(|(name, sizes)| sizes.keys().any(|on| is_gone(name, *on)));
        let gone: Vec<String> = gone.map(|(name, _)| name.clone()).collect();
        if !gone.is_empty() {
            let message = format!(
                "is recorded with a cost for {}, and has none now; this could hide a regression",
                some_of(&gone)
            );
            findings.push(self.finding(Severity::Regression, subject.records_id(), message));
        }
        findings
    }
}
