//! What each operation means, written once for the fast arithmetic and the exact one.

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

    fn abs(&self) -> Self {
        if self.sign().is_lt() { self.neg() } else { self.clone() }
    }

    fn from_double(value: f64) -> Option<Self> {
        Self::from_terms([value, 0.0])
    }
}

/// An operation's result. It ignores the operands that it does not take.
#[inline(always)]
pub(crate) fn apply<R: Real>(op: Op, [a, b, t]: [&R; 3]) -> Option<R> {
    match op {
        Op::Add => a.add(b),
        Op::Sub => a.sub(b),
        Op::Mul => a.mul(b),
        Op::Div => a.div(b),
        Op::Sqrt => a.sqrt(),
        Op::Neg => Some(a.neg()),
        Op::Abs => Some(a.abs()),
        Op::Floor => a.floor(),
        Op::Fract => a.sub(&a.floor()?),
        Op::Min => Some(if a.sub(b)?.sign().is_le() { a } else { b }.clone()),
        Op::Max => Some(if a.sub(b)?.sign().is_ge() { a } else { b }.clone()),
        Op::Mix => a.add(&b.sub(a)?.mul(t)?),
        Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Eq | Op::Ne => {
            R::from_double(op.holds(a.sub(b)?.sign()).into())
        }
    }
}

/// How far the operands of an operation that jumps are from the nearest jump.
pub(crate) fn margin<R: Real>(op: Op, [a, b, _]: [&R; 3]) -> Option<f64> {
    if op.is_comparison() {
        return Some(a.sub(b)?.nearest().abs());
    }
    let above = a.sub(&a.floor()?)?;
    let below = R::from_double(1.0)?.sub(&above)?;
    Some(above.nearest().min(below.nearest()))
}
