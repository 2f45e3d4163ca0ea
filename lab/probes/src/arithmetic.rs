//! What the fast arithmetic and the exact one can both do.

use std::cmp::Ordering;

use crate::Op;

/// Real arithmetic. An operation gives `None` where it has no answer that it can vouch for.
pub(crate) trait Real: Clone {
    fn from_terms(terms: [f64; 2]) -> Option<Self>;
    fn add(&self, other: &Self) -> Option<Self>;
    fn mul(&self, other: &Self) -> Option<Self>;
    fn div(&self, other: &Self) -> Option<Self>;
    fn sqrt(&self) -> Option<Self>;
    fn floor(&self) -> Option<Self>;
    /// One of [`Op::FUNCTIONS`]. Those of one operand ignore `b`.
    fn function(op: Op, a: &Self, b: &Self) -> Option<Self>;
    fn neg(&self) -> Self;
    fn sign(&self) -> Ordering;
    /// The nearest double, ties to even.
    fn nearest(&self) -> f64;
    /// What [`Real::nearest`] leaves out, and a bound on the error of that in turn.
    fn tail(&self) -> (f64, f64);

    #[inline(always)]
    fn sub(&self, other: &Self) -> Option<Self> {
        self.add(&other.neg())
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        Some(self.sub(other)?.sign())
    }

    fn abs(&self) -> Self {
        if self.sign().is_lt() { self.neg() } else { self.clone() }
    }

    fn from_double(value: f64) -> Option<Self> {
        Self::from_terms([value, 0.0])
    }
}
