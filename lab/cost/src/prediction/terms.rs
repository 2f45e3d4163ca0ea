//! The quantities that FXC's time is a weighted sum of.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::{Cost, OpClass};

/// One quantity. Weights are never negative, so more code is never predicted to be quicker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Term {
    /// What an empty shader costs.
    Start,
    /// Operations, with each component of a vector counted.
    Scalars,
    /// Their square.
    ScalarsSquared,
    /// Float operations, which FXC works harder on.
    Floats,
    /// Inlined calls.
    Calls,
    /// Branches.
    Branches,
    /// Their square.
    BranchesSquared,
    /// Operations, each counted once for every loop around it.
    Looped,
    /// Loops times operations.
    LoopsBySize,
    /// Temporaries, which stand for the elements of local arrays.
    Temporaries,
    /// Their square.
    TemporariesSquared,
}

impl Term {
    pub(super) fn value(self, cost: &Cost) -> f64 {
        let count = |kind| cost.unrolled.count(kind) as f64;
        let scalars = cost.unrolled.scalars as f64;
        let temporaries = cost.temporaries.unwrap_or(0) as f64;
        match self {
            Self::Start => 1.0,
            Self::Scalars => scalars,
            Self::ScalarsSquared => scalars * scalars,
            Self::Floats => count(OpClass::Float),
            Self::Calls => cost.calls as f64,
            Self::Branches => count(OpClass::Branch),
            Self::BranchesSquared => count(OpClass::Branch) * count(OpClass::Branch),
            Self::Looped => cost.looped as f64,
            Self::LoopsBySize => count(OpClass::Loop) * cost.unrolled.size() as f64,
            Self::Temporaries => temporaries,
            Self::TemporariesSquared => temporaries * temporaries,
        }
    }
}
