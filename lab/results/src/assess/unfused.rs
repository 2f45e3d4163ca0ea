//! The failures that follow from an `fma` that rounds twice, in a flavor that assumes otherwise.

use crate::{Cell, FactCell, FlavorInfo, ProbeInfo, Results, Verdict};

/// The kind, and the name, of the probes that multiply through functions that are not operations.
const MULTIPLYING: [&str; 2] = ["vector", "transforms"];

pub(super) const EXPECTED: &str = "expected, since this runner's `fma` is not fused";

impl FactCell {
    /// The fact that `fma` rounds once.
    pub const FUSES_FMA: &str = "fuses-fma";
}

impl Results {
    /// Whether a target has shown that its `fma` rounds twice. No answer excuses nothing.
    pub(super) fn is_unfused(&self, target: &str) -> bool {
        let mut answers = self.facts.iter().filter(|one| one.fact == FactCell::FUSES_FMA);
        answers.any(|one| one.target == target && one.holds == Some(false))
    }
}

impl FlavorInfo {
    /// Whether a probe runs code of this flavor that needs a fused `fma`.
    pub(crate) fn relies_on_fma_in(&self, probe: &ProbeInfo) -> bool {
        let multiplies = [&probe.kind, &probe.name].iter().any(|x| MULTIPLYING.contains(&&***x));
        let mut ops = probe.ops.iter().map(String::as_str).chain(multiplies.then_some("mul"));
        ops.any(|op| self.needs_fused_fma.contains(op))
    }
}

impl Cell {
    /// Whether it is a wrong number from code that needs a fused `fma`. An error never is.
    pub(super) fn may_be_unfused(&self, flavor: &FlavorInfo, probe: Option<&ProbeInfo>) -> bool {
        self.verdict == Verdict::Fail && probe.is_some_and(|probe| flavor.relies_on_fma_in(probe))
    }
}
