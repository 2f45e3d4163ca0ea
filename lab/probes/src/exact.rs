//! The authority: fractions of big integers.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};
use num_traits::{One, Signed, ToPrimitive, Zero, float::FloatCore};

use crate::arithmetic::Real;
use crate::number::power_of_two;
use crate::{Expr, Format, Op, elementary};

/// The least precision of an irrational root. A rational root is exact.
const ROOT_BITS: i64 = 512;
/// Longer integers lose their low bits, or nested `mix` calls would double them at each level.
const MAX_BITS: u64 = 1 << 14;

/// The value of every input and step in one case.
pub(crate) struct Evaluation {
    pub(crate) nodes: Vec<Exact>,
    /// For each step that jumps, in order, how far its operands are from the nearest jump.
    pub(crate) margins: Vec<f64>,
}

impl Evaluation {
    /// Evaluates a case, unless it has no result.
    pub(crate) fn of(expr: &Expr, format: Format, words: &[u32]) -> Option<Self> {
        let input = |words: &[u32; 2]| Exact::from_terms(format.terms(*words));
        let mut nodes: Vec<Exact> = words.as_chunks().0.iter().map(input).collect::<Option<_>>()?;
        let mut margins = Vec::new();
        for step in expr.steps() {
            let operands = expr.operand_nodes(step).map(|node| &nodes[node]);
            if let Some(jump) = step.op.jump() {
                margins.push(jump.margin(operands)?);
            }
            // On the negative x axis the sign of a zero y chooses between π and −π. Only an
            // input's is known, and real numbers have only the zero that gives π.
            let [y, x, _] = operands;
            if step.op == Op::Atan2 && y.sign().is_eq() && x.sign().is_lt() {
                words.get(2 * expr.node(step.operands[0])).filter(|high| **high == 0)?;
            }
            nodes.push(step.op.exact(operands)?);
        }
        Some(Self { nodes, margins })
    }

    pub(crate) fn result(&self) -> &Exact {
        &self.nodes[self.nodes.len() - 1]
    }
}

/// `numerator / denominator * 2^exponent`, with a positive denominator.
#[derive(Clone, Debug)]
pub(crate) struct Exact {
    numerator: BigInt,
    denominator: BigInt,
    exponent: i64,
}

impl Exact {
    fn new(numerator: BigInt, denominator: BigInt, exponent: i64) -> Self {
        if numerator.is_zero() {
            return Self { numerator, denominator: BigInt::one(), exponent: 0 };
        }
        let spare =
            |n: &BigInt| n.trailing_zeros().unwrap_or(0).max(n.bits().saturating_sub(MAX_BITS));
        let (above, below) = (spare(&numerator), spare(&denominator));
        Self {
            numerator: numerator >> above,
            denominator: denominator >> below,
            exponent: exponent + above as i64 - below as i64,
        }
    }

    /// `significand * 2^exponent`.
    pub(crate) fn from_binary(significand: BigInt, exponent: i64) -> Self {
        Self::new(significand, BigInt::one(), exponent)
    }

    /// A significand and an exponent: exact if any are, and otherwise as precise as a root.
    pub(crate) fn binary(&self) -> (BigInt, i64) {
        if self.denominator.is_one() {
            return (self.numerator.clone(), self.exponent);
        }
        let shift = ROOT_BITS + self.denominator.bits() as i64;
        (self.quotient(shift).0 * self.numerator.signum(), self.exponent - shift)
    }

    /// The integer part of `|numerator| / denominator * 2^shift`, and whether a fraction is left.
    fn quotient(&self, shift: i64) -> (BigInt, bool) {
        let dividend = self.numerator.abs() << shift.max(0);
        let divisor = &self.denominator << (-shift).max(0);
        let quotient = &dividend / &divisor;
        let inexact = &quotient * divisor != dividend;
        (quotient, inexact)
    }
}

impl Real for Exact {
    fn from_terms(terms: [f64; 2]) -> Option<Self> {
        let [high, low] = terms.map(|term| {
            let (significand, exponent, sign) = term.integer_decode();
            let numerator = BigInt::from(significand as i64 * i64::from(sign));
            term.is_finite().then(|| Self::new(numerator, BigInt::one(), exponent.into()))
        });
        high?.add(&low?)
    }

    fn add(&self, other: &Self) -> Option<Self> {
        let exponent = self.exponent.min(other.exponent);
        let left = (&self.numerator * &other.denominator) << (self.exponent - exponent);
        let right = (&other.numerator * &self.denominator) << (other.exponent - exponent);
        Some(Self::new(left + right, &self.denominator * &other.denominator, exponent))
    }

    fn mul(&self, other: &Self) -> Option<Self> {
        let numerator = &self.numerator * &other.numerator;
        let denominator = &self.denominator * &other.denominator;
        Some(Self::new(numerator, denominator, self.exponent + other.exponent))
    }

    fn div(&self, other: &Self) -> Option<Self> {
        if other.numerator.is_zero() {
            return None;
        }
        let numerator = &other.denominator * other.numerator.signum();
        self.mul(&Self::new(numerator, other.numerator.abs(), -other.exponent))
    }

    fn sqrt(&self) -> Option<Self> {
        if self.numerator.is_negative() {
            return None;
        }
        // √(n/d) = √(nd)/d, and the shift leaves an even exponent.
        let shift = 2 * ROOT_BITS + (self.exponent & 1);
        let root = ((&self.numerator * &self.denominator) << shift).sqrt();
        Some(Self::new(root, self.denominator.clone(), (self.exponent - shift) / 2))
    }

    fn floor(&self) -> Option<Self> {
        let (whole, inexact) = self.quotient(self.exponent);
        let floor = if self.numerator.is_negative() { -whole - u8::from(inexact) } else { whole };
        Some(Self::new(floor, BigInt::one(), 0))
    }

    fn function(op: Op, a: &Self, b: &Self) -> Option<Self> {
        elementary::value(op, a, b)
    }

    fn neg(&self) -> Self {
        Self { numerator: -&self.numerator, denominator: self.denominator.clone(), ..*self }
    }

    fn sign(&self) -> Ordering {
        self.numerator.sign().cmp(&Sign::NoSign)
    }

    fn nearest(&self) -> f64 {
        // 56 or 57 bits, the last of which also stands for all that follow.
        let shift = 56 + self.denominator.bits() as i64 - self.numerator.bits() as i64;
        let (quotient, inexact) = self.quotient(shift);
        let bits = quotient.to_u64().unwrap_or(0) | u64::from(inexact);
        let exponent = self.exponent - shift;

        let dropped = (quotient.bits() as i64 - 53).max(-1074 - exponent);
        let magnitude = if bits == 0 || dropped > 60 {
            0.0
        } else if exponent + dropped > 1023 {
            f64::INFINITY
        } else {
            let odd = bits >> dropped & 1;
            let rounded = (bits + (1 << (dropped - 1)) - 1 + odd) >> dropped;
            rounded as f64 * power_of_two(exponent + dropped)
        };
        if self.numerator.is_negative() { -magnitude } else { magnitude }
    }

    fn tail(&self) -> (f64, f64) {
        match Self::from_double(self.nearest()).and_then(|nearest| self.sub(&nearest)) {
            Some(rest) if rest.sign().is_eq() => (0.0, 0.0),
            Some(rest) => {
                let tail = rest.nearest();
                (tail, tail.abs().next_up() - tail.abs())
            }
            None => (0.0, f64::INFINITY),
        }
    }
}
