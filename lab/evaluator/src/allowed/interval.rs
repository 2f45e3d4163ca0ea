//! Intervals of real numbers, whose arithmetic rounds outwards.

/// Every real number from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ZERO: Self = Self::point(0.0);

    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    pub const fn point(x: f64) -> Self {
        Self::new(x, x)
    }

    /// The number whose nearest double is `rounded`, given the sign of what rounding left out.
    pub fn around(rounded: f64, rest: f64) -> Self {
        let low = if rest < 0.0 { rounded.next_down() } else { rounded };
        Self::new(low, if rest > 0.0 { rounded.next_up() } else { rounded })
    }

    pub fn only(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_within(self, low: f64, high: f64) -> bool {
        low <= self.low && self.high <= high
    }

    /// The greatest magnitude.
    pub fn greatest(self) -> f64 {
        self.high.max(-self.low)
    }

    /// The least magnitude.
    pub fn least(self) -> f64 {
        self.low.max(-self.high).max(0.0)
    }

    /// The least interval that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The part from `low` to `high`, if there is one.
    pub fn part(self, low: f64, high: f64) -> Option<Self> {
        let part = Self::new(self.low.max(low), self.high.min(high));
        (part.low <= part.high).then_some(part)
    }

    /// The image under a function that only rises or only falls.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        let (a, b) = (function(self.low), function(self.high));
        if a <= b { Self::new(a, b) } else { Self::new(b, a) }
    }

    pub fn min(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.min(other.high))
    }

    pub fn negated(self) -> Self {
        Self::new(-self.high, -self.low)
    }

    pub fn widened(self, error: f64) -> Self {
        self.plus(Self::new(-error, error))
    }

    pub fn plus(self, other: Self) -> Self {
        Self::new(sum(self.low, other.low).low, sum(self.high, other.high).high)
    }

    pub fn times(self, other: Self) -> Self {
        self.over_corners(other, product)
    }

    /// The quotient, by an interval that does not hold zero.
    pub fn over(self, other: Self) -> Self {
        self.over_corners(other, |a, b| {
            let quotient = a / b;
            Self::around(quotient, (-quotient).mul_add(b, a) * b.signum())
        })
    }

    /// The image under a function whose extremes are at the ends of both operands.
    pub fn over_corners(self, other: Self, function: impl Fn(f64, f64) -> Self) -> Self {
        let first = function(self.low, other.low);
        if self.low == self.high && other.low == other.high {
            return first;
        }
        let rest = [(self.low, other.high), (self.high, other.low), (self.high, other.high)];
        rest.into_iter().fold(first, |hull, (a, b)| hull.hull(function(a, b)))
    }
}

fn sum(a: f64, b: f64) -> Interval {
    let rounded = a + b;
    let from_b = rounded - a;
    Interval::around(rounded, (a - (rounded - from_b)) + (b - from_b))
}

fn product(a: f64, b: f64) -> Interval {
    let rounded = a * b;
    // The error of so small a product may be too small for a double.
    if rounded.abs() < 1e-290 && a != 0.0 && b != 0.0 {
        return Interval::new(rounded.next_down(), rounded.next_up());
    }
    Interval::around(rounded, a.mul_add(b, -rounded))
}
