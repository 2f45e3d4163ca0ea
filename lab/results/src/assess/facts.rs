//! What a target's habits mean, given those that are recorded.

use crate::{Baseline, FactCell, Finding, Severity, Target};

/// The fences that the audit proves, which must therefore hold everywhere.
const PROVED_FENCES: [&str; 2] = [FactCell::TEXEL_FENCE, "branchless-fence-holds"];
/// A uniform word in a condition made only of uniforms. The audit does not prove that fence.
const UNIFORM_FENCE: &str = "fence-holds";
const INLINES_UNIFORMS: &str = "this driver inlines uniforms: a fence word from a uniform is lost \
    once it reaches a condition made only of uniforms";
const FENCE_FAILS: &str = "a fence does not hold here";

impl FactCell {
    /// The fact that speaks for a fence word from a texture, which is the default.
    pub const TEXEL_FENCE: &str = "texel-fence-holds";

    /// A changed habit is news. A proved fence that fails undoes every proof, so that fails the
    /// run, and so does a fault, which could hide one.
    pub(super) fn assess(&self, target: &Target, baseline: &Baseline) -> Option<Finding> {
        let was = baseline.fact(target, &self.fact);
        let is_fence = PROVED_FENCES.contains(&self.fact.as_str());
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
            (Some(false), _) if self.fact == UNIFORM_FENCE && was != Some(false) => {
                (Severity::Reported, INLINES_UNIFORMS.to_owned())
            }
            (Some(now), _) => {
                let was = was.filter(|was| *was != now)?;
                (Severity::Reported, format!("this is now {now}; it was {was}"))
            }
        };
        Some(Finding { severity, ..Finding::regression(self.id(), None, message) })
    }
}
