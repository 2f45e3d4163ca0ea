//! How cost grows with the depth of an expression.

use serde::{Deserialize, Serialize};

use crate::{Budget, Cost, CostVerdict, Simulated};

/// The deepest tree that is tried. It has a million operations.
const MOST_LEVELS: usize = 20;

/// The cost of a full binary tree at one depth, which has 2^depth - 1 operations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Level {
    /// The tree's depth. One operation has depth 1.
    pub depth: u32,
    /// Its size.
    pub inlined_size: u64,
    /// For HLSL, the CPU time that FXC is predicted to take.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fxc_predicted_seconds: Option<f64>,
    /// The times between which most such shaders fall.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fxc_predicted_range: Option<[f64; 2]>,
    /// How it compares with the budget.
    pub verdict: CostVerdict,
}

impl Budget {
    /// Ever deeper trees, up to the first that is over budget.
    ///
    /// The levels take `operations` in turn from the root. Their counts add up, so no tree is built.
    pub fn growth(&self, operations: &[(Cost, Option<Simulated>)]) -> Vec<Level> {
        let (mut tree, mut levels) = (Cost::default(), Vec::new());
        let mut fxc = None::<Simulated>;
        for (depth, (cost, simulated)) in (1..).zip(operations.iter().cycle().take(MOST_LEVELS)) {
            let times = 1 << (depth - 1);
            tree.add_calls(cost, times);
            if let Some(simulated) = simulated {
                let all = fxc.get_or_insert_default();
                all.route = simulated.route;
                all.counts.add(&simulated.counts, times);
                all.limits.extend(simulated.limits.iter().cloned());
            }
            let estimate = self.estimate(&tree, fxc.as_ref());
            levels.push(Level {
                depth,
                inlined_size: estimate.inlined_size,
                fxc_predicted_seconds: estimate.counts.fxc_predicted_seconds,
                fxc_predicted_range: estimate.counts.fxc_predicted_range,
                verdict: estimate.verdict,
            });
            if estimate.verdict == CostVerdict::OverBudget {
                break;
            }
        }
        levels
    }
}
