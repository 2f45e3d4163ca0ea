//! What a target's habits mean, given those that are recorded.

use crate::{Baseline, FactCell, Finding, Severity, Target};

const FENCE_FACT: &str = "fence-holds";
const FENCE_FAILS: &str = "a fence does not hold here";

impl FactCell {
    /// A changed habit is news. A fence that fails undoes every proof, so that fails the run, and
    /// so does a fault, which could hide one.
    pub(super) fn assess(&self, target: &Target, baseline: &Baseline) -> Option<Finding> {
        let was = baseline.fact(target, &self.fact);
        let is_fence = self.fact == FENCE_FACT;
        let unless_known = |known| if known { Severity::Known } else { Severity::Regression };
        let no_answer =
            || format!("no answer: {}", self.message.as_deref().unwrap_or("nothing was written"));
        let (severity, message) = match (self.holds, self.fault()) {
            (None, Some(fault)) => {
                let recorded = baseline.fact_fault(target, &self.fact);
                (unless_known(recorded.is_some_and(|was| was.excuses(fault))), no_answer())
            }
            (None, None) if is_fence && was == Some(true) => (Severity::Regression, no_answer()),
            (None, None) => return None,
            (Some(false), _) if is_fence => {
                (unless_known(was == Some(false)), FENCE_FAILS.to_owned())
            }
            (Some(now), _) => {
                let was = was.filter(|was| *was != now)?;
                (Severity::Reported, format!("this is now {now}; it was {was}"))
            }
        };
        Some(Finding { severity, subject: self.id(), flavor: None, message, location: None })
    }
}
