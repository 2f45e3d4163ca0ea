//! How cost grows with the depth of an expression.

use fp64_lab_kernel::Backend;
use serde::{Deserialize, Serialize};

use crate::{Budget, Cost, CostVerdict};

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
    /// The times between which nine in ten such shaders fall.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fxc_predicted_range: Option<[f64; 2]>,
    /// How it compares with the budget.
    pub verdict: CostVerdict,
}

impl Budget {
    /// Ever deeper trees, up to the first that is over budget.
    ///
    /// The levels take `operations` in turn from the root. Their counts add up, so no tree is built.
    pub fn growth(&self, backend: Backend, operations: &[Cost]) -> Vec<Level> {
        let (mut tree, mut levels) = (Cost::default(), Vec::new());
        for (depth, operation) in (1..).zip(operations.iter().cycle().take(MOST_LEVELS)) {
            tree.add_calls(operation, 1 << (depth - 1));
            let estimate = self.estimate(backend, &tree);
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
