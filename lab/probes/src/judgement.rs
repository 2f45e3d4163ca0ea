//! What the judge finds.

use serde::{Deserialize, Serialize};

/// How one runner's answers to a probe stand against a claim.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement<S = Sample> {
    /// Cases that have a tolerance.
    pub judged: usize,
    /// Judged cases that failed.
    pub failed: usize,
    /// The other cases.
    pub unjudged: Unjudged,
    /// Bits kept in the worst judged case, from 0 to 53; 0 if none was judged.
    pub bits: f64,
    /// The few worst cases, failing ones first.
    pub worst: Vec<S>,
}

impl<S> Judgement<S> {
    /// Whether something was judged and nothing failed.
    pub fn passed(&self) -> bool {
        self.judged > 0 && self.failed == 0
    }
}

/// Counts of the cases for which no answer can be called wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unjudged {
    /// A value is outside the claimed range, or the format's.
    pub out_of_range: usize,
    /// The operand of a function is outside the domain that is claimed for it.
    pub outside_domain: usize,
    /// There is no exact result: as for a division by zero, a negative root or a NaN input.
    pub undefined: usize,
    /// Errors within the claim could cross a jump, a pole, the edge of a domain or overflow.
    pub unstable: usize,
}

/// One judged case.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// Its index.
    pub case: usize,
    /// Each variable's name, with text that gives exactly its words.
    pub inputs: Vec<(String, String)>,
    /// The double nearest to the exact result.
    pub expected: f64,
    /// The words that came back.
    pub got: [u32; 2],
    /// The double nearest to what they hold.
    pub value: f64,
    /// Their distance from the exact result; infinite if they are not finite.
    pub error: f64,
    /// The greatest distance that the claim allows.
    pub tolerance: f64,
    /// Bits kept, from 0 to 53.
    pub bits: f64,
    /// Why it passed or failed.
    pub reason: Reason,
}

/// Why a case passed or failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// The only pass.
    #[strum(to_string = "within tolerance")]
    WithinTolerance,
    /// The error is greater than the claim allows.
    #[strum(to_string = "beyond tolerance")]
    BeyondTolerance,
    /// A word is NaN or infinite.
    #[strum(to_string = "not finite")]
    NotFinite,
    /// The sum is right, but the low word is too large for the next operation to use.
    #[strum(to_string = "the low word overlaps the high word")]
    NotNormalised,
    /// The probe demands a correctly rounded high word.
    #[strum(to_string = "the high word is not correctly rounded")]
    Misrounded,
    /// The probe demands +0.
    #[strum(to_string = "zero has the wrong sign")]
    NegativeZero,
}

impl Reason {
    /// Whether the case failed.
    pub fn is_failure(self) -> bool {
        self != Self::WithinTolerance
    }
}
