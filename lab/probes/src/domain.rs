//! The operands for which a function's accuracy is claimed.

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::Deserialize;

use crate::bounds::SLACK;
use crate::{Cases, Claim, Step};

/// The least and greatest value of a function's operands.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
#[serde(expecting = "expected [least, greatest], or a list of two such for a function's operands")]
pub enum Domain {
    /// One interval for every operand.
    All([f64; 2]),
    /// An interval for the first operand, and one for the second.
    Each([[f64; 2]; 2]),
}

impl Domain {
    /// The domain of a function for which a flavor states none.
    pub const WHOLE: Self = Self::All([f64::NEG_INFINITY, f64::INFINITY]);

    /// The interval of each operand.
    pub fn intervals(self) -> [[f64; 2]; 2] {
        match self {
            Self::All(interval) => [interval; 2],
            Self::Each(intervals) => intervals,
        }
    }

    /// Whether an operand is inside, with all that is within `error` of it. The operand is a
    /// double and what that leaves out.
    pub(crate) fn holds(self, operand: usize, [nearest, rest]: [f64; 2], error: f64) -> bool {
        let [least, greatest] = self.intervals()[operand];
        // A computed operand is known here only to the nearest double.
        let reach = if error == 0.0 { 0.0 } else { error * SLACK + nearest.abs() * f64::EPSILON };
        (nearest - least) + rest >= reach && (greatest - nearest) - rest >= reach
    }
}

impl Hash for Domain {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.intervals().map(|interval| interval.map(f64::to_bits)).hash(state);
    }
}

/// As a configuration writes it.
impl fmt::Display for Domain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All(interval) => write!(formatter, "{interval:?}"),
            Self::Each(intervals) => write!(formatter, "{intervals:?}"),
        }
    }
}

impl Cases {
    /// Whether a step's operands are in a domain, given a bound on the error of each node.
    pub(crate) fn is_step_in(
        &self,
        domain: Domain,
        step: &Step,
        case: usize,
        error: impl Fn(usize) -> f64,
    ) -> bool {
        let mut nodes = step.operands.iter().map(|operand| self.expr.node(*operand)).enumerate();
        nodes.all(|(operand, node)| domain.holds(operand, self.value(case, node), error(node)))
    }

    /// Whether the exact operands of some step are outside the domain that is claimed for it.
    pub(crate) fn leaves_domain(&self, claim: &Claim, case: usize) -> bool {
        self.expr.steps().iter().any(|step| {
            let domain = claim.domain.get(&step.op);
            domain.is_some_and(|domain| !self.is_step_in(*domain, step, case, |_| 0.0))
        })
    }
}
