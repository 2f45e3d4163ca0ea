//! The values that a float may have. An operation gives `None` where its result is indeterminate.

use super::expression::Expression;
use super::format::Format;
use super::interval::Interval;
use crate::ir::Binary;

/// A float that is sure to be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Float {
    pub format: Format,
    /// What it may be. Both ends are floats of the format.
    pub bounds: Interval,
    /// The arithmetic that gave it, which a compiler may rearrange together with what follows.
    pub expression: Expression,
}

impl Float {
    /// Any rounding of a number in `exact`.
    pub fn rounded(format: Format, exact: Interval) -> Option<Self> {
        Self::near(format, exact, 0.0)
    }

    /// Any float within `error` of a number in `exact`.
    pub fn near(format: Format, exact: Interval, error: f64) -> Option<Self> {
        let bounds = format.floats_near(exact, error)?;
        Some(Self { format, bounds, expression: Expression::leaf(format, bounds) })
    }

    /// Any float within `count` ULP of a number in `exact`.
    pub fn within_ulps(format: Format, exact: Interval, count: f64) -> Option<Self> {
        let unit = format.of_built_ins();
        let widest = unit.ulp(exact.greatest());
        // Just past a power of two the ULP is twice that at the interval's end.
        let reach =
            |x: f64| format.floats_near(Interval::point(x), count * widest.min(2.0 * unit.ulp(x)));
        Self::rounded(format, reach(exact.low)?.hull(reach(exact.high)?))
    }

    /// Any rounding of `number`, in this float's format.
    pub fn constant(self, number: f64) -> Option<Self> {
        Self::rounded(self.format, Interval::point(number))
    }

    pub fn either(self, other: Self) -> Self {
        let expression = self.expression.either(other.expression);
        Self { bounds: self.bounds.hull(other.bounds), expression, ..self }
    }

    pub fn negated(self) -> Self {
        Self { bounds: self.bounds.negated(), expression: self.expression.negated(), ..self }
    }

    pub fn abs(self) -> Option<Self> {
        match self.bounds {
            Interval { low: 0.0.., .. } => Some(self),
            Interval { high: ..=0.0, .. } => Some(self.negated()),
            bounds => Self::rounded(self.format, Interval::new(0.0, bounds.greatest())),
        }
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        self.combined(other, self.expression.plus(other.expression, self.format))
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        self.plus(other.negated())
    }

    pub fn times(self, other: Self) -> Option<Self> {
        self.combined(other, self.expression.times(other.expression, self.format))
    }

    pub fn over(self, other: Self) -> Option<Self> {
        let reciprocal = other.expression.reciprocal(other.bounds, self.format)?;
        self.of_any_order(self.expression.times(reciprocal, self.format))
    }

    fn combined(self, other: Self, expression: Expression) -> Option<Self> {
        if !(self.expression.is_leaf() && other.expression.is_leaf()) {
            return self.of_any_order(expression);
        }
        // One operation has only one order, so it is correctly rounded.
        Some(Self { bounds: self.format.floats_near(expression.exact, 0.0)?, expression, ..self })
    }

    fn of_any_order(self, expression: Expression) -> Option<Self> {
        Some(Self { bounds: expression.bounds(self.format)?, expression, ..self })
    }

    pub fn min(self, other: Self) -> Option<Self> {
        let tiny = self.format.min_normal();
        let subnormals = [self, other].map(|x| {
            x.bounds.part(-tiny, tiny).filter(|part| part.least() < tiny && part.greatest() > 0.0)
        });
        let lesser = self.bounds.min(other.bounds);
        match subnormals {
            // Of two subnormals, either may be the result.
            [Some(a), Some(b)] => Self::rounded(self.format, lesser.hull(a).hull(b)),
            // A compiler that knows which operand is the result may go on to reorder it.
            _ if self == other || self.bounds.high < other.bounds.low => Some(self),
            _ if other.bounds.high < self.bounds.low => Some(other),
            _ => Self::rounded(self.format, lesser),
        }
    }

    pub fn max(self, other: Self) -> Option<Self> {
        self.negated().min(other.negated()).map(Self::negated)
    }

    /// The result of a comparison, if it can have only one.
    pub fn compare(self, op: Binary, other: Self) -> Option<bool> {
        // A compiler may move a term from one side of a comparison to the other.
        let has_sum = self.expression.is_sum() || other.expression.is_sum();
        let (a, b) = if has_sum && self.bounds != Interval::ZERO && other.bounds != Interval::ZERO {
            (self.minus(other)?.bounds, Interval::ZERO)
        } else {
            (self.bounds, other.bounds)
        };
        let may_be_equal = a.low <= b.high && b.low <= a.high;
        let cases = [(a.low < b.high, -1), (may_be_equal, 0), (a.high > b.low, 1)];
        let mut results = cases.into_iter().filter(|case| case.0).map(|(_, sign)| match op {
            Binary::FLess => sign < 0,
            Binary::FLessEqual => sign <= 0,
            Binary::FEqual => sign == 0,
            _ => sign != 0,
        });
        let first = results.next()?;
        results.all(|result| result == first).then_some(first)
    }
}
