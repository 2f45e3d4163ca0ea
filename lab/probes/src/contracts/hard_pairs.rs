//! Seeded operands at the ends of the double-single range, and where a result is exact or ties.

use super::operands::{Operands, sweep};
use crate::format::normalise;
use crate::number::power_of_two;
use crate::random::Random;
use crate::{Distribution, Format, Result};

/// A high and a low word.
pub(super) type Pair = [f32; 2];

const ALL_ONES: f32 = 2.0_f32.next_down();
/// The exponent of the least subnormal.
const LEAST: i64 = -149;
/// The exponent of the largest finite `f32`.
const GREATEST: i64 = 127;

/// Special magnitudes. Each is tried with both signs, against each.
const SPECIAL: [Pair; 18] = [
    [0.0, 0.0],
    [f32::from_bits(1), 0.0],
    [f32::from_bits(3), 0.0],
    [f32::MIN_POSITIVE.next_down(), 0.0],
    [f32::MIN_POSITIVE, 0.0],
    [0.5, 0.0],
    [1.0, 0.0],
    [1.0, -f32::EPSILON / 4.0],
    [ALL_ONES, ALL_ONES * f32::EPSILON / 4.0],
    // Half an ulp of the largest `f32`.
    [power_of_two(103) as f32, 0.0],
    [power_of_two(GREATEST) as f32, 0.0],
    [3e38, 0.0],
    [f32::MAX, 0.0],
    [f32::MAX, power_of_two(102) as f32],
    [f32::INFINITY, 0.0],
    [f32::from_bits(0x7fc0_0000), 0.0],
    [1.0, f32::INFINITY],
    [1.0, f32::from_bits(0x7fc0_0000)],
];

/// `count` cases of two operands: each combination of special values, and then seeded ones.
pub(super) fn cases(count: usize) -> Result<Vec<[Pair; 2]>> {
    let special = || SPECIAL.into_iter().flat_map(|pair| [pair, pair.map(|word| -word)]);
    let mut cases: Vec<_> = special().flat_map(|a| special().map(move |b| [a, b])).collect();
    let half = count.saturating_sub(cases.len()).div_ceil(2);
    let sweeps = [Distribution::Edges, Distribution::Cancelling]
        .map(|distribution| sweep(half.max(1), count as u64, distribution, [0, 0]));
    let near_one = Operands::new(&["a", "b"], &sweeps, Format::DoubleSingle)?;
    let mut random = Random::new(count as u64);
    for lane in near_one.lanes() {
        let [a, b] = [0, 2].map(|at| [lane[at], lane[at + 1]].map(f32::from_bits));
        cases.push(random.spread(a, b));
    }
    cases.truncate(count);
    Ok(cases)
}

/// The pair times two to a power, rounded where it underflows. The power is held to the range.
fn scaled(pair: Pair, power: i64) -> Pair {
    let factor = power_of_two(power.clamp(LEAST, GREATEST));
    let [high, low] = pair.map(|word| (f64::from(word) * factor) as f32);
    if (high + low).is_finite() { normalise(high, low) } else { [f32::MAX.copysign(high), 0.0] }
}

/// The exact product of two words.
fn product(a: f32, b: f32) -> Pair {
    Format::DoubleSingle.encode(f64::from(a) * f64::from(b)).map(f32::from_bits)
}

/// Half the gap between a word and the next one away from zero.
fn half_ulp(word: f32) -> f32 {
    (word.abs().next_up() - word.abs()).copysign(word) / 2.0
}

impl Random {
    fn between(&mut self, least: i64, greatest: i64) -> i64 {
        least + i64::from(self.below((greatest - least + 1) as u32))
    }

    /// An exponent: anywhere, but often where a word underflows or overflows.
    fn exponent(&mut self) -> i64 {
        match self.below(6) {
            0 => self.between(LEAST - 3, -124),
            1 => self.between(-128, -98),
            2 => self.between(GREATEST - 2, GREATEST + 1),
            _ => self.between(LEAST, GREATEST),
        }
    }

    /// Now and then, the pair with a low word that is far below its high word, or that ties.
    fn with_any_low(&mut self, [high, low]: Pair) -> Pair {
        match self.below(12) {
            0 => [high, scaled([low, 0.0], self.between(-60, -1))[0]],
            // A host's split can leave a tie on an odd high word too.
            1 if high.abs() < f32::MAX => [high, half_ulp(high)],
            _ => [high, low],
        }
    }

    /// A word with one or two bits set, a little below half an ulp of `high`.
    fn sparse_low(&mut self, high: f32) -> f32 {
        let first = self.between(-27, -24);
        let second = self.pick(&[-1.0, 0.0, 1.0]) * power_of_two(first - self.between(1, 10));
        high * (power_of_two(first) + second) as f32 * self.pick(&[1.0, -1.0])
    }

    /// A word from 1 to 2 with random digits. Half are near 2, where a seed is least accurate.
    fn dense(&mut self) -> f32 {
        let fraction = self.word() >> self.pick(&[9, 11]);
        f32::from_bits(ALL_ONES.to_bits() - fraction)
    }

    /// Two operands with the digits of `a` and `b`, which lie near 1, at any exponents.
    fn spread(&mut self, a: Pair, b: Pair) -> [Pair; 2] {
        // Only a positive operand has a root.
        let is_flipped = a[0] < 0.0 && self.below(2) == 0;
        let a = if is_flipped { a.map(|word| -word) } else { a };
        let (first, result) = (self.exponent(), self.exponent());
        let tie = half_ulp(b[0]);
        let (b, second) = match self.below(16) {
            0 => (b, result),
            1 | 2 => (b, result - first),
            3 => (b, first - result),
            4 => (b, first),
            5 => (b, first - self.between(0, 60)),
            // The high words' sum ties, and the low words decide it.
            6 => ([tie, scaled([b[1], 0.0], self.between(-60, -24))[0]], first),
            7 | 8 => return [[a[0], 0.0], [tie, self.sparse_low(tie)]].map(|x| scaled(x, first)),
            // The high words cancel, and the low words lie any distance below them.
            9 => {
                let high = scaled([a[0], 0.0], first)[0];
                let power = self.between(LEAST, (first - 26).max(LEAST));
                let lows = [a[0], b[0]].map(|digits| scaled([digits, 0.0], power)[0]);
                return [[high, lows[0]], [high.copysign(b[1]), lows[1]]].map(|x| scaled(x, 0));
            }
            10 | 11 => {
                let divisor = scaled([b[0], 0.0], first - result);
                return [scaled(product(self.dense(), b[0]), first), divisor];
            }
            _ => {
                let dense = self.dense();
                let root = self.pick(&[a[0], dense, dense, dense]);
                return [scaled(product(root, root), first / 2 * 2), scaled(b, result)];
            }
        };
        [scaled(a, first), scaled(b, second)].map(|pair| self.with_any_low(pair))
    }
}
