//! What a flavor's audit means, given its claim and the audit that was accepted.

use fp64_lab_audit::Function;

use crate::baseline::AuditRecord;
use crate::names::some_of;
use crate::{Finding, FlavorInfo, Severity};
use fp64_lab_audit::Verdict::{Broken, Proved};

impl FlavorInfo {
    /// How its audit differs from the one that it had, or from its claim where it had none.
    pub(crate) fn assess_audit(&self, was: Option<&AuditRecord>) -> Option<Finding> {
        let audit = self.audit.as_ref()?;
        let recorded = |function: &Function| was?.function(&function.name);
        let breaks_claim =
            |function: &Function| self.immune || (self.must_hold() && function.verdict == Broken);
        let is_accepted = |function: &Function| {
            recorded(function).is_some_and(|accepted| function.verdict <= accepted)
                && !(self.immune && was.is_some_and(AuditRecord::predates_immunity))
        };
        let unproved = || audit.functions.iter().filter(|function| function.verdict != Proved);
        let lost_proof = |function: &Function| recorded(function) == Some(Proved);
        let culprits: Vec<&Function> = unproved()
            .filter(|one| lost_proof(one) || (breaks_claim(one) && !is_accepted(one)))
            .collect();

        let now = audit.verdict;
        let (severity, news) = match culprits.iter().map(|function| function.verdict).max() {
            Some(worst) => {
                let news = match culprits.iter().any(|function| lost_proof(function)) {
                    true => format!("is no longer proved, but {worst}"),
                    false if self.immune => format!("claims immunity, but is {worst}"),
                    false => "is broken under fast-math".to_owned(),
                };
                (Severity::Regression, news)
            }
            None => match was?.verdict {
                was if was != now && now == Proved => {
                    (Severity::Improvement, format!("is now proved; it was {was}"))
                }
                was if was != now => (Severity::Reported, format!("is now {now}; it was {was}")),
                _ if unproved().any(breaks_claim) => {
                    (Severity::Known, format!("is {now}, as accepted"))
                }
                _ => return None,
            },
        };
        let of_a_culprit =
            audit.findings.iter().find(|one| culprits.iter().any(|f| f.name == one.function));
        let worst = of_a_culprit.or(audit.findings.first());
        let mut message = worst.map_or(news.clone(), |worst| format!("{news}: {}", worst.message));
        if !culprits.is_empty() {
            let names: Vec<String> = culprits.iter().map(|one| one.name.clone()).collect();
            message += &format!("; it affects {}", some_of(&names));
        }
        Some(Finding {
            severity,
            subject: self.audit_id(),
            flavor: Some(self.name.clone()),
            shader: None,
            fault: None,
            message,
            location: worst
                .and_then(|worst| worst.location.clone())
                .filter(|_| !self.locations.is_empty()),
        })
    }
}
