//! Draws operands for an elementary function, inside the domain that a flavor claims.
//!
//! Only `libm` and correctly rounded operations are used, so every system draws the same words.

use std::collections::HashSet;
use std::f64::consts::TAU;

use crate::ball::two_sum;
use crate::format::normalise;
use crate::number::power_of_two;
use crate::random::Random;
use crate::{Claim, Domain, Format, Op};

/// A real number as a double and what that leaves out.
pub(super) type Wide = [f64; 2];

/// How many draws may be refused for each one that is wanted.
const PATIENCE: usize = 8;

/// The inputs on which one function is held to its claim.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scope {
    pub(super) op: Op,
    pub(super) format: Format,
    domain: Domain,
    /// The least and greatest magnitude of an operand or a result.
    range: (f64, f64),
}

/// Collects distinct cases that are inside a scope.
pub(super) struct Draw {
    pub(super) scope: Scope,
    random: Random,
    seen: HashSet<[[u32; 2]; 2]>,
    pub(super) words: Vec<u32>,
}

impl Scope {
    /// What a claim covers of one of [`Op::FUNCTIONS`].
    pub fn new(op: Op, format: Format, claim: &Claim) -> Self {
        let (least, most) = claim.range.unwrap_or((0.0, f64::INFINITY));
        let domain = claim.domain.get(&op).copied().unwrap_or(Domain::WHOLE);
        Self { op, format, domain, range: (least, most.min(format.largest())) }
    }

    /// The least and greatest logarithm of a result that is neither subnormal nor out of range.
    pub(super) fn logarithms(&self) -> [f64; 2] {
        [self.range.0.max(self.format.smallest_normal()), self.range.1].map(libm::log)
    }

    /// The part of an operand's interval in which the function has a value of some use.
    pub(super) fn interval(&self, operand: usize) -> [f64; 2] {
        let (least, most) = (self.range.0.max(self.format.smallest_normal()), self.range.1);
        let own = match (self.op, operand) {
            (Op::Exp, _) => self.logarithms(),
            (Op::Log | Op::Pow, 0) => [least, most],
            (Op::Asin | Op::Acos, _) => [-1.0, 1.0],
            (Op::Degrees, _) => [-most.to_radians(), most.to_radians()],
            _ => [-most, most],
        };
        let claimed = self.domain.intervals()[operand];
        [own[0].max(claimed[0]), own[1].min(claimed[1])]
    }

    /// Where most callers' operands lie.
    fn usual(&self, operand: usize) -> [f64; 2] {
        match (self.op, operand) {
            (Op::Log | Op::Pow, 0) => [0.25, 4.0],
            (Op::Radians, _) => [-360.0, 360.0],
            _ => [-TAU, TAU],
        }
    }

    /// The result in doubles, which is enough to tell whether a case is of use.
    pub(super) fn estimate(&self, [a, b]: [Wide; 2]) -> f64 {
        // A power that underflows is not a zero, which every range has.
        let exp = |power: f64| libm::exp(power.max(-740.0));
        match self.op {
            Op::Exp => exp(a[0]),
            Op::Log => libm::log(a[0]),
            Op::Pow if a[0] > 0.0 => exp(b[0] * logarithm(a)),
            Op::Pow => only_zero_to_a_positive_power(a[0], b[0]),
            Op::Sin => libm::sin(a[0]),
            Op::Cos => libm::cos(a[0]),
            Op::Tan => libm::tan(a[0]),
            Op::Asin | Op::Acos if !Domain::All([-1.0, 1.0]).holds(0, a, 0.0) => f64::NAN,
            Op::Asin => libm::asin(a[0]),
            Op::Acos => libm::acos(a[0]),
            Op::Atan2 => libm::atan2(a[0], b[0]),
            Op::Radians => a[0].to_radians(),
            Op::Degrees => a[0].to_degrees(),
            _ => f64::NAN,
        }
    }

    /// The words of the nearest value that the format holds. A zero is positive.
    fn words(&self, [value, rest]: Wide) -> [u32; 2] {
        if self.format == Format::Binary64 {
            return self.format.encode(value + rest + 0.0);
        }
        let high = value as f32;
        let low = (value - f64::from(high) + rest) as f32;
        normalise(high, low).map(|word| (word + 0.0).to_bits())
    }

    pub(super) fn value(&self, words: [u32; 2]) -> Wide {
        let [high, low] = self.format.terms(words);
        two_sum(high, low).into()
    }

    fn is_in_range(&self, value: f64) -> bool {
        value == 0.0 || (self.range.0..=self.range.1).contains(&value.abs())
    }
}

fn only_zero_to_a_positive_power(base: f64, exponent: f64) -> f64 {
    if base == 0.0 && exponent > 0.0 { 0.0 } else { f64::NAN }
}

/// The logarithm of a positive number, which may differ from 1 only in its second part.
pub(super) fn logarithm([value, rest]: Wide) -> f64 {
    libm::log(value) + rest / value
}

impl Draw {
    pub(super) fn new(scope: Scope, seed: u64) -> Self {
        Self { scope, random: Random::new(seed), seen: HashSet::new(), words: Vec::new() }
    }

    /// Adds a case, unless it is there already or outside the scope.
    pub(super) fn offer(&mut self, a: Wide, b: Wide) {
        let (scope, arity) = (self.scope, self.scope.op.arity());
        let words = [a, if arity == 1 { a } else { b }].map(|operand| scope.words(operand));
        let values = words.map(|words| scope.value(words));
        let is_inside =
            |at: usize| scope.domain.holds(at, values[at], 0.0) && scope.is_in_range(values[at][0]);
        let is_covered = (0..arity).all(is_inside) && scope.is_in_range(scope.estimate(values));
        if is_covered && self.seen.insert(words) {
            self.words.extend(words[..arity].as_flattened());
        }
    }

    /// Adds up to `count` cases from all over the scope.
    pub(super) fn sweep(&mut self, count: usize) {
        let wanted = self.seen.len() + count;
        for turn in 0..PATIENCE * count {
            if self.seen.len() == wanted {
                break;
            }
            let (a, mut b) = (self.operand(0), self.operand(1));
            // Left to chance, a power would overflow, and an angle would lie along an axis.
            if self.scope.op == Op::Pow && turn % 2 == 0 {
                let product = self.between(self.scope.logarithms());
                b = self.rough(product / logarithm(a));
            } else if self.scope.op == Op::Atan2 && turn % 2 == 0 {
                let ratio = self.between([-3.0, 3.0]);
                b = self.rough(a[0] * ratio);
            }
            self.offer(a, b);
        }
    }

    /// As often a usual value as one from anywhere in the interval, or one of any exponent.
    pub(super) fn operand(&mut self, operand: usize) -> Wide {
        let [least, greatest] = self.scope.interval(operand);
        let value = match self.random.below(4) {
            0 => {
                let [from, to] = self.scope.usual(operand);
                self.between([from.max(least), to.min(greatest)])
            }
            1 => self.between([least, greatest]),
            _ => {
                let most = libm::ilogb(least.abs().max(greatest.abs())).clamp(-1022, 1023);
                let tiniest = libm::ilogb(self.scope.format.smallest_normal()).min(most);
                let fewest = self.random.pick(&[tiniest, tiniest.max(most - 30)]);
                let exponent = fewest + self.random.below((most - fewest + 1) as u32) as i32;
                let sign = if least >= 0.0 { 1.0 } else { self.sign() };
                sign * self.between([1.0, 2.0]) * power_of_two(exponent.into())
            }
        };
        self.rough(value)
    }

    /// A value with all of its bits in use, or at times a plain `f32`.
    pub(super) fn rough(&mut self, value: f64) -> Wide {
        let plain = value as f32;
        if self.random.below(8) == 0 && plain.is_normal() {
            return [plain.into(), 0.0];
        }
        [value, value * self.between([-0.5, 0.5]) * f64::EPSILON]
    }

    pub(super) fn between(&mut self, [least, greatest]: [f64; 2]) -> f64 {
        let bits = u64::from(self.random.word()) << 21 | u64::from(self.random.word() >> 11);
        let share = bits as f64 * power_of_two(-53);
        least * (1.0 - share) + greatest * share
    }

    pub(super) fn sign(&mut self) -> f64 {
        self.random.pick(&[1.0, -1.0])
    }
}
