//! What a flavor promises.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::number::power_of_two;
use crate::{Domain, Op, Subnormals};

/// The accuracy of an operation for which a flavor states none.
pub const DEFAULT_BITS: f64 = 44.0;

/// What a flavor promises. Every tolerance follows from it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Claim {
    /// Each operation's relative error is at most 2 to the minus this.
    pub bits: BTreeMap<Op, f64>,
    /// The error that a function may have besides its relative one.
    pub absolute: BTreeMap<Op, f64>,
    /// The operands for which a function's accuracy is claimed, if not all that it is defined for.
    pub domain: BTreeMap<Op, Domain>,
    /// What the error of a sum or difference is a share of.
    pub relative_to: RelativeTo,
    /// The least and greatest magnitude of a non-zero input or result that the flavor accepts.
    pub range: Option<(f64, f64)>,
    /// What becomes of subnormal words.
    pub subnormals: Subnormals,
    /// The contract that it keeps besides its accuracy.
    pub contract: Option<PairContract>,
}

/// What the error of a sum or difference is measured against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RelativeTo {
    /// Its result, however far the operands cancel.
    #[default]
    Result,
    /// `|a| + |b|`. An addition that rounds the sum of its low words can promise only this.
    Operands,
}

/// The rules for underflow, overflow, zeros and NaN, named after the flavor that keeps them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PairContract {
    /// IEEE 754's infinities and signed zeros, and full accuracy with subnormal operands.
    Integer,
    /// No finite number in place of an overflow or a NaN.
    Fenced,
}

impl Claim {
    /// Whether it states a range, and that has every normal exponent of an `f32`.
    pub fn covers_every_exponent(&self) -> bool {
        self.range.is_some_and(|(least, greatest)| {
            least <= f32::MIN_POSITIVE.into() && greatest >= power_of_two(127)
        })
    }

    /// Whether an operation's error is a share of `|a| + |b|`, and not of its result.
    pub fn is_relative_to_operands(&self, op: Op) -> bool {
        self.relative_to == RelativeTo::Operands && matches!(op, Op::Add | Op::Sub)
    }

    /// The error that an operation may have besides its relative one.
    pub fn absolute_error(&self, op: Op) -> f64 {
        self.absolute.get(&op).copied().unwrap_or(0.0)
    }

    /// The bound on an operation's relative error. It is zero for an exact operation.
    pub fn relative_error(&self, op: Op) -> f64 {
        if op.is_exact() { 0.0 } else { (-self.bits.get(&op).unwrap_or(&DEFAULT_BITS)).exp2() }
    }
}
