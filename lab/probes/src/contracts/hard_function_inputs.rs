//! The operands at which implementations of the elementary functions go wrong.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2, SQRT_2};

use super::function_inputs::{Draw, Wide, logarithm};
use crate::Op;
use crate::ball::two_sum;
use crate::number::power_of_two;

/// The multiples of π/2 that a pair of `f32` comes nearest to: the best even and the best odd factor
/// between each two powers of two from 2⁶ to 2²¹. 161π/2 is within 2⁻⁵³ of a pair.
pub const NEAREST_MULTIPLES: [u32; 30] = [
    48, 53, 106, 161, 322, 179, 644, 369, 1288, 1107, 2576, 1425, 2850, 3617, 5700, 7793, 15586,
    11505, 23010, 36283, 72566, 76845, 153690, 165849, 331698, 321121, 663396, 554999, 1109998,
    704943,
];
const HALF_PI: Wide = [FRAC_PI_2, 6.123233995736766e-17];
const LOG_2: Wide = [LN_2, 2.3190468138462996e-17];
/// Distances from a point, as negated exponents: a few, and every scale that a pair can show.
const FEW: &[i64] = &[10, 23, 34, 46];
const MANY: &[i64] = &[
    1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 18, 20, 22, 23, 24, 25, 26, 28, 31, 34, 37, 40, 43, 46,
    49, 52, 60, 70, 85, 100,
];
/// Exponents of small operands, down to the least subnormal `f32`.
const SMALL: [i64; 12] = [-6, -12, -13, -24, -25, -32, -48, -64, -80, -100, -126, -149];
const SIGNS: [f64; 2] = [1.0, -1.0];

fn plain(value: f64) -> Wide {
    [value, 0.0]
}

fn times(factor: f64, [value, rest]: Wide) -> Wide {
    let product = factor * value;
    two_sum(product, libm::fma(factor, value, -product) + factor * rest).into()
}

impl Draw {
    /// Adds the ends of the scope, and the function's own hard cases that are inside it.
    pub(super) fn hard_cases(&mut self) {
        for operand in 0..self.scope.op.arity() {
            self.ends(operand);
        }
        let (ones, halves) = (SIGNS.map(plain), [0.5, -0.5, FRAC_1_SQRT_2, -FRAC_1_SQRT_2]);
        match self.scope.op {
            Op::Exp => {
                // Reductions change their multiple of log 2 at the odd halves.
                let halves = [1, 2, 3, 5, 40, 41, 127, 200, 251, 252, 253, 254, 255, 290, 298];
                let multiples = halves.map(|half| SIGNS.map(|sign| sign * f64::from(half) / 2.0));
                self.near(multiples.as_flattened().iter().map(|k| times(*k, LOG_2)), FEW);
                // Far below the range, a count of halvings can wrap around.
                let vanishing = [95.0, 104.0, 177.0, 200.0, 355.0, 710.0, 1e3, 5e4, 1e6, 3e9, 1e30];
                self.near(vanishing.map(|size| plain(-size)), &[]);
            }
            Op::Log => {
                (0..3).for_each(|_| self.near([plain(1.0)], MANY));
                let seams = [SQRT_2, FRAC_1_SQRT_2, 0.75, 1.5, 2.0 / 3.0, 4.0 / 3.0];
                self.near(seams.map(plain), FEW);
                self.near([-100, -24, -1, 1, 2, 64, 127].map(power_of_two).map(plain), FEW);
            }
            Op::Sin | Op::Cos | Op::Tan => self.angles(),
            Op::Asin | Op::Acos => {
                (0..2).for_each(|_| self.near(ones, MANY));
                self.near(halves.map(plain), FEW);
            }
            Op::Atan2 => self.directions(),
            Op::Pow => self.powers(),
            Op::Radians => self.near((-8..=8).map(|k| plain(f64::from(45 * k))), &[24]),
            _ => self.near((-8..=8).map(|k| times(f64::from(k) / 2.0, HALF_PI)), &[24]),
        }
    }

    /// The ends of one operand's interval, zero, ±1 and small values, with any other operand.
    fn ends(&mut self, operand: usize) {
        let mut values = vec![plain(0.0), plain(1.0), plain(-1.0)];
        for end in self.scope.interval(operand) {
            values.extend(self.around(plain(end), &[3, 8, 16, 22, 24, 30, 40, 46]));
        }
        for (exponent, sign) in SMALL.into_iter().flat_map(|at| SIGNS.map(|sign| (at, sign))) {
            let value = sign * power_of_two(exponent) * self.between([1.0, 1.4]);
            values.push(self.rough(value));
        }
        for value in values {
            let mut operands = [value; 2];
            if self.scope.op.arity() == 2 {
                // A modest other operand keeps a power in range.
                let modest = self.between([0.5, 1.0]);
                operands[1 - operand] = self.rough(modest);
                self.offer(operands[0], operands[1]);
                operands[1 - operand] = self.operand(1 - operand);
            }
            self.offer(operands[0], operands[1]);
        }
    }

    /// A point, and values on both sides of it at about each of these relative distances.
    fn around(&mut self, centre: Wide, distances: &[i64]) -> Vec<Wide> {
        let mut values = vec![centre];
        for (distance, sign) in distances.iter().flat_map(|at| SIGNS.map(|sign| (at, sign))) {
            let offset = sign * centre[0] * power_of_two(-distance) * self.between([0.5, 1.0]);
            values.push(two_sum(centre[0], centre[1] + offset).into());
        }
        values
    }

    fn near(&mut self, centres: impl IntoIterator<Item = Wide>, distances: &[i64]) {
        for centre in centres {
            self.around(centre, distances).into_iter().for_each(|value| self.offer(value, value));
        }
    }

    /// Multiples of π/2, where a reduction cancels, and odd ones of π/4, where it changes quadrant.
    fn angles(&mut self) {
        let angle = |factor: f64| SIGNS.map(|sign| times(sign * factor, HALF_PI));
        let nearest = (1..=40).chain(NEAREST_MULTIPLES).map(f64::from);
        self.near(nearest.flat_map(angle), &[]);
        self.near([1.0, 2.0, 3.0, 4.0].into_iter().flat_map(angle), &[5, 12, 20, 28, 36, 44]);
        self.near([0.5, 1.5, 2.5, 3.5].into_iter().flat_map(angle), &[12, 24, 40]);
        for length in 3..=21 {
            let factor = (self.between([0.32, 0.63]) * power_of_two(length)).floor() * self.sign();
            self.near([factor, factor + 0.5].map(|factor| times(factor, HALF_PI)), &[26, 40]);
        }
    }

    /// In each quadrant: both axes, directions close to them and to the seams between, and points
    /// very near to the origin and very far from it.
    fn directions(&mut self) {
        for (y_sign, x_sign) in SIGNS.into_iter().flat_map(|y| SIGNS.map(|x| (y, x))) {
            let mut ratios = vec![plain(0.0)];
            ratios.extend(SMALL[..10].iter().map(|exponent| plain(power_of_two(*exponent))));
            ratios.extend(self.around(plain(1.0), FEW));
            for seam in [0.5, SQRT_2 - 1.0] {
                ratios.extend(self.around(plain(seam), &[23]));
            }
            let mut points = Vec::from_iter(ratios.into_iter().map(|ratio| (ratio, 0)));
            for exponent in [-120, -70, 70, 126] {
                points.extend([0.0, 0.7, 1.0].map(|ratio| (plain(ratio), exponent)));
            }
            for (ratio, exponent) in points {
                let long = self.between([1.0, 2.0]) * power_of_two(exponent);
                let (short, long) = (times(long, ratio), plain(long));
                self.offer(times(y_sign, short), times(x_sign, long));
                self.offer(times(y_sign, long), times(x_sign, short));
            }
        }
    }

    /// Large products of the exponent and the base's logarithm, whose error the result magnifies.
    fn powers(&mut self) {
        let mut bases = self.around(plain(1.0), MANY);
        for base in [SQRT_2, FRAC_1_SQRT_2, 0.5, 2.0, 10.0, 1e-30, 1e30] {
            bases.extend(self.around(plain(base), &[4, 23]));
        }
        for base in bases {
            let [least, greatest] = self.scope.logarithms();
            for end in [least / 2.0, least, greatest] {
                let product = end * self.between([0.9, 1.0]);
                let exponent = self.rough(product / logarithm(base));
                self.offer(base, exponent);
            }
        }
        for base in [0.0, 1.0, 2.0, 3.0, 10.0] {
            for exponent in [0.0, 0.5, 1.0, -1.0, 2.0, 10.0, -20.0, 30.0, 1e30] {
                self.offer(plain(base), plain(exponent));
            }
        }
    }
}
