//! The unit of size.
//!
//! Size counts operations that survive in a real compiler: arithmetic, comparisons, selects,
//! conversions, memory access, branches and loops. Copies, bitcasts, swizzles, calls and the loads
//! and stores of locals are free, because front ends differ in them and register allocation removes
//! them. A vector operation counts once, as it fills one of FXC's slots and is one operator in MSL.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A class of operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OpClass {
    /// Float arithmetic and built-in functions.
    Float,
    /// Integer arithmetic and built-in functions.
    Integer,
    /// Shifts, and logic on bits or booleans.
    Bitwise,
    /// Comparisons.
    Compare,
    /// Choices between two values.
    Select,
    /// Conversions that change the bits.
    Convert,
    /// Access to buffers, textures, workgroup memory, and locals at an index that varies.
    Memory,
    /// Conditional jumps: one for an `if`, and one for each `case`.
    Branch,
    /// Loops.
    Loop,
    /// The rest, and all of MSL's arithmetic, whose types its text does not show.
    Other,
}

/// Counts of operations. Every sum stops at `u64::MAX`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    /// Operations of each kind that occurs.
    pub mix: BTreeMap<OpClass, u64>,
    /// The size if each component of a vector counts. In MSL it equals the size.
    pub scalars: u64,
}

impl Work {
    /// Operations of every kind.
    pub fn size(&self) -> u64 {
        self.mix.values().fold(0, |size, count| size.saturating_add(*count))
    }

    /// Operations of one kind.
    pub fn count(&self, kind: OpClass) -> u64 {
        self.mix.get(&kind).copied().unwrap_or(0)
    }

    pub(crate) fn record(&mut self, kind: OpClass, components: u64, times: u64) {
        add_product(self.mix.entry(kind).or_default(), 1, times);
        add_product(&mut self.scalars, components, times);
    }

    pub(crate) fn add(&mut self, other: &Self, times: u64) {
        for (kind, count) in &other.mix {
            add_product(self.mix.entry(*kind).or_default(), *count, times);
        }
        add_product(&mut self.scalars, other.scalars, times);
    }
}

pub(crate) fn add_product(total: &mut u64, count: u64, times: u64) {
    *total = total.saturating_add(count.saturating_mul(times));
}
