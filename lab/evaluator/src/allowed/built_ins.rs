//! The accuracy of the built-in functions of floats, from WGSL's table of it.

use std::f64::consts::{FRAC_PI_2, PI};

use super::float::Float;
use super::format::{Format, exponent, power_of_two};
use super::interval::Interval;
use crate::ir::Transcendental;

impl Float {
    pub fn transcendental(self, function: Transcendental) -> Option<Self> {
        use Transcendental::*;
        let [half, one] = [self.constant(0.5)?, self.constant(1.0)?];
        let growth = || Some([self.transcendental(Exp)?, self.negated().transcendental(Exp)?]);
        let other_side = || one.minus(self.times(self)?)?.sqrt();
        match function {
            Exp => self.exponential(libm::exp),
            Exp2 => self.exponential(libm::exp2),
            Log => self.logarithm(libm::log),
            Log2 => self.logarithm(libm::log2),
            Sin => self.wave(libm::sin, &[-FRAC_PI_2, FRAC_PI_2]),
            Cos => self.wave(libm::cos, &[0.0]),
            Tan => self.transcendental(Sin)?.over(self.transcendental(Cos)?),
            Asin => self.worse_of(self.atan2(other_side()?)?, libm::asin, [3.91e-3, 6.81e-5]),
            Acos => self.worse_of(other_side()?.atan2(self)?, libm::acos, [3.91e-3, 6.77e-5]),
            Atan => self.angle(self.bounds.map(libm::atan)),
            Sinh => growth().and_then(|[up, down]| up.minus(down))?.times(half),
            Cosh => growth().and_then(|[up, down]| up.plus(down))?.times(half),
            Tanh => {
                let inherited = self.transcendental(Sinh)?.over(self.transcendental(Cosh)?)?;
                self.worse_of(inherited, libm::tanh, [1e-5; 2])
            }
            Asinh => self.plus(self.times(self)?.plus(one)?.sqrt()?)?.transcendental(Log),
            Acosh => self.plus(self.times(self)?.minus(one)?.sqrt()?)?.transcendental(Log),
            Atanh => one.plus(self)?.over(one.minus(self)?)?.transcendental(Log)?.times(half),
        }
    }

    pub fn inverse_sqrt(self) -> Option<Self> {
        let exact = (self.bounds.low > 0.0).then(|| self.bounds.map(|x| 1.0 / x.sqrt()))?;
        Self::within_ulps(self.format, exact, 2.0)
    }

    /// Inherited from `1.0 / inverseSqrt(x)`, so the root of zero is indeterminate.
    pub fn sqrt(self) -> Option<Self> {
        let exact = Interval::point(1.0).over(self.inverse_sqrt()?.bounds);
        Self::within_ulps(self.format, exact, 2.5)
    }

    pub fn pow(self, power: Self) -> Option<Self> {
        power.times(self.logarithm(libm::log2)?)?.exponential(libm::exp2)
    }

    /// The angle of the point `(x, self)`.
    pub fn atan2(self, x: Self) -> Option<Self> {
        let tiny = self.format.min_normal();
        if self.bounds.least() < tiny || x.bounds.least() < tiny || x.bounds.greatest() > 1.0 / tiny
        {
            return None;
        }
        self.angle(self.bounds.over_corners(x.bounds, |y, x| Interval::point(libm::atan2(y, x))))
    }

    /// `self` times two to a power.
    pub fn ldexp(self, power: i32) -> Option<Self> {
        let bias = self.format.bias();
        if power > bias + 1 {
            return None;
        }
        let exact = self.bounds.map(|x| libm::scalbn(x, power));
        Self::rounded(self.format, if power <= -bias { exact.hull(Interval::ZERO) } else { exact })
    }

    /// The least and the greatest of `frexp`'s exponent, which only a normal number has.
    pub fn exponents(self) -> Option<[i32; 2]> {
        let ends = [self.bounds.least(), self.bounds.greatest()];
        (ends[0] >= self.format.min_normal()).then(|| ends.map(|x| exponent(x) + 1))
    }

    /// `frexp`'s fraction.
    pub fn fraction(self) -> Option<Self> {
        if self.bounds == Interval::ZERO {
            return Some(self);
        }
        let fraction = match self.exponents()? {
            [low, high] if low == high => self.bounds.map(|x| x * power_of_two(-low)),
            _ => Interval::new(0.5, 1.0).map(|x| x.copysign(self.bounds.low)),
        };
        Self::rounded(self.format, fraction)
    }

    /// A whole number, by a rounding that never falls as its operand rises.
    pub fn to_whole(self, round: fn(f64) -> f64) -> Option<Self> {
        let whole = Self::rounded(self.format, self.bounds.map(round))?;
        Some(Self { expression: whole.expression.whole(), ..whole })
    }

    /// The nearest whole number, where a tie may go either way.
    pub fn to_nearest(self) -> Option<Self> {
        let is_tie = |x: f64| x.fract().abs() == 0.5;
        let Interval { low, high } = self.bounds;
        let low = if is_tie(low) { low.floor() } else { low };
        let bounds = Interval::new(low, if is_tie(high) { high.ceil() } else { high });
        Self { bounds, ..self }.to_whole(f64::round)
    }

    /// `self - whole`, where `whole` is `self` rounded, so that the result is from `low` to one.
    pub fn fractional_part(self, whole: Self, low: f64) -> Option<Self> {
        let difference = self.minus(whole)?;
        if whole.bounds.only().is_some() {
            return Some(difference);
        }
        // The two uses of `self` may be computed in different orders, as in `fma(a, b, -floor(a * b))`.
        let slack = 2.0 * self.expression.error;
        let bounds = difference.bounds.part(low - slack, 1.0 + slack)?;
        // It is still a difference, which a compiler may reorder with what is added to it.
        let mut expression = difference.expression;
        expression.exact = expression.exact.map(|x| x.clamp(low, 1.0));
        Some(Self { bounds: self.format.floats_near(bounds, 0.0)?, expression, ..self })
    }

    /// One of two figures: the first for a half, and the second for a single or a double.
    fn by_format(self, [half, single]: [f64; 2]) -> f64 {
        if self.format == Format::Half { half } else { single }
    }

    fn angle(self, exact: Interval) -> Option<Self> {
        Self::within_ulps(self.format, exact, self.by_format([5.0, 4096.0]))
    }

    fn worse_of(self, inherited: Self, function: fn(f64) -> f64, error: [f64; 2]) -> Option<Self> {
        let absolute = Self::near(self.format, self.bounds.map(function), self.by_format(error))?;
        Self::rounded(self.format, absolute.bounds.hull(inherited.bounds))
    }

    fn exponential(self, function: fn(f64) -> f64) -> Option<Self> {
        let ulps = self.by_format([1.0, 3.0]) + 2.0 * self.bounds.greatest();
        Self::within_ulps(self.format, self.bounds.map(function), ulps)
    }

    fn logarithm(self, function: fn(f64) -> f64) -> Option<Self> {
        if self.bounds.low <= 0.0 {
            return None;
        }
        let relative = Self::within_ulps(self.format, self.bounds.map(function), 3.0)?;
        let Some(middle) = self.bounds.part(0.5, 2.0) else { return Some(relative) };
        let error = self.by_format([-7, -21].map(power_of_two));
        Some(Self::near(self.format, middle.map(function), error)?.either(relative))
    }

    /// A sine or a cosine, which turns round at these angles between -π and π.
    fn wave(self, function: fn(f64) -> f64, turns: &[f64]) -> Option<Self> {
        if !self.bounds.is_within(-PI, PI) {
            return None;
        }
        let turns = turns.iter().filter_map(|&angle| self.bounds.part(angle, angle));
        let exact =
            turns.fold(self.bounds.map(function), |hull, turn| hull.hull(turn.map(function)));
        Self::near(self.format, exact, self.by_format([-7, -11].map(power_of_two)))
    }
}
