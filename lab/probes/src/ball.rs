//! The fast arithmetic: a pair of doubles with a rigorous bound on its error.
//!
//! The error-free transforms are Knuth's sum and Dekker's product. Below, u is 2⁻⁵³.

use std::cmp::Ordering;

use crate::Op;
use crate::arithmetic::Real;
use crate::block::BLOCK;
use crate::number::power_of_two;

/// 64u², several times what the roundings in one product, quotient or root add up to.
const ROUNDING: f64 = power_of_two(-100);
/// Covers the roundings in a radius, and the low terms that its formula leaves out.
const SLACK: f64 = 1.0 + power_of_two(-40);
/// The widest relative radius that is still of use to the judge.
const WIDEST: f64 = power_of_two(-70);
/// From this to its reciprocal, no product of high terms overflows or loses its error to underflow.
const LEAST_SAFE: f64 = power_of_two(-300);

/// A real number within `radius` of `high + low`, whose nearest double is certainly `high`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ball {
    high: f64,
    low: f64,
    radius: f64,
}

/// A ball for each lane of a block. A lane that has none holds NaN, and so does all that follows
/// from it.
#[derive(Clone)]
pub(crate) struct Balls {
    high: [f64; BLOCK],
    low: [f64; BLOCK],
    radius: [f64; BLOCK],
}

impl Default for Balls {
    fn default() -> Self {
        Self { high: [f64::NAN; BLOCK], low: [f64::NAN; BLOCK], radius: [f64::NAN; BLOCK] }
    }
}

impl Balls {
    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Ball {
        Ball { high: self.high[lane], low: self.low[lane], radius: self.radius[lane] }
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, ball: Option<Ball>) {
        let ball = ball.unwrap_or(Ball { high: f64::NAN, low: f64::NAN, radius: f64::NAN });
        (self.high[lane], self.low[lane], self.radius[lane]) = (ball.high, ball.low, ball.radius);
    }
}

impl Ball {
    #[inline(always)]
    fn new(first: f64, second: f64, radius: f64) -> Option<Self> {
        let (high, low) = two_sum(first, second);
        let radius = radius * SLACK;
        let reach = low.abs() * SLACK + radius;
        let narrow = radius <= WIDEST * high.abs();
        let rounds_alike = (high + reach == high) & (high - reach == high);
        let certain = (radius == 0.0) | (narrow & rounds_alike);
        let safe = (high == 0.0) | (high.abs() >= LEAST_SAFE) & (high.abs() <= 1.0 / LEAST_SAFE);
        (certain & safe).then_some(Self { high, low, radius })
    }
}

impl Real for Ball {
    #[inline(always)]
    fn from_terms([high, low]: [f64; 2]) -> Option<Self> {
        Self::new(high, low, 0.0)
    }

    #[inline(always)]
    fn add(&self, other: &Self) -> Option<Self> {
        let (high, high_error) = two_sum(self.high, other.high);
        let (low, low_error) = two_sum(self.low, other.low);
        let (middle, middle_error) = two_sum(high_error, low);
        Self::new(high, middle, self.radius + other.radius + low_error.abs() + middle_error.abs())
    }

    #[inline(always)]
    fn mul(&self, other: &Self) -> Option<Self> {
        let (product, error) = two_product(self.high, other.high);
        let cross = self.high * other.low + self.low * other.high;
        let inherited = self.radius * other.high.abs() + other.radius * self.high.abs();
        let exact = (self.low == 0.0) & (other.low == 0.0) & (self.radius + other.radius == 0.0);
        Self::new(product, error + cross, inherited + rounding(product, exact))
    }

    #[inline(always)]
    fn div(&self, other: &Self) -> Option<Self> {
        // A zero divisor makes NaN, which no ball holds.
        let quotient = self.high / other.high;
        let (product, error) = two_product(quotient, other.high);
        let remainder = (self.high - product) - error + self.low - quotient * other.low;
        let inherited = (self.radius + quotient.abs() * other.radius) / other.high.abs();
        let lows = self.low.abs() + other.low.abs() + self.radius + other.radius;
        let exact = (remainder == 0.0) & (lows == 0.0);
        Self::new(quotient, remainder / other.high, inherited + rounding(quotient, exact))
    }

    #[inline(always)]
    fn sqrt(&self) -> Option<Self> {
        if self.high == 0.0 {
            return Some(*self);
        }
        let root = self.high.sqrt();
        let (square, error) = two_product(root, root);
        let remainder = (self.high - square) - error + self.low;
        let exact = (remainder == 0.0) & (self.low.abs() + self.radius == 0.0);
        Self::new(root, remainder / (2.0 * root), self.radius / root + rounding(root, exact))
    }

    fn floor(&self) -> Option<Self> {
        let high = self.high.floor();
        let floor =
            Self::from_terms([high, if high == self.high { self.low.floor() } else { 0.0 }])?;
        // Each difference exists only if its sign is certain.
        self.sub(&floor)?.sub(&Self::from_double(1.0)?)?;
        Some(floor)
    }

    /// These are left to big numbers.
    fn function(_: Op, _: &Self, _: &Self) -> Option<Self> {
        None
    }

    #[inline]
    fn neg(&self) -> Self {
        Self { high: -self.high, low: -self.low, radius: self.radius }
    }

    fn sign(&self) -> Ordering {
        self.high.partial_cmp(&0.0).unwrap_or(Ordering::Equal)
    }

    #[inline]
    fn nearest(&self) -> f64 {
        // Real numbers have one zero.
        self.high + 0.0
    }

    #[inline]
    fn tail(&self) -> (f64, f64) {
        (self.low, self.radius)
    }
}

#[inline(always)]
fn rounding(result: f64, exact: bool) -> f64 {
    result.abs() * if exact { 0.0 } else { ROUNDING }
}

/// The rounded sum and exactly what it lost.
#[inline(always)]
pub(crate) fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

/// The rounded product and exactly what it lost. `mul_add` would be a library call on x86-64.
#[inline(always)]
fn two_product(a: f64, b: f64) -> (f64, f64) {
    let halves = |value: f64| {
        let scaled = value * (power_of_two(27) + 1.0);
        let top = scaled - (scaled - value);
        (top, value - top)
    };
    let ((a_top, a_rest), (b_top, b_rest)) = (halves(a), halves(b));
    let product = a * b;
    (product, (a_top * b_top - product) + a_top * b_rest + a_rest * b_top + a_rest * b_rest)
}
