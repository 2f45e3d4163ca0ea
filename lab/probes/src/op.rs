//! The table of operations: all that the lab knows about each, in one row.
//!
//! A new operation is one more row, which does not compile until it has every column.

use num_traits::Float;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::arithmetic::Real;
use crate::bounds::{Lanes, only_if};
use crate::inherited;

/// Makes [`Op`] from the rows, and a `match` from each column. A column that looks like a closure
/// becomes an arm of its `match`, so a loop over cases has no call in it and can be vectorised.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident {
        arity: $arity:expr, infix: $infix:expr, synonyms: $synonyms:expr,
        yields: $yields:expr, jumps: $jumps:expr, cancels_within: $cancels_within:expr,
        host: |$floats:pat_param| $host:expr,
        exact: |$reals:pat_param| $exact:expr,
        slopes: |$doubles:pat_param, $result:pat_param| $slopes:expr,
        bound: |$bounded:pat_param, $step:pat_param| $bound:expr,
        bound_reads_sizes: $bound_reads_sizes:expr,
    })*) => {
        /// An operation on emulated doubles. A comparison's value is 1 or 0.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(Display, EnumString, IntoStaticStr, VariantArray)]
        #[serde(rename_all = "lowercase")]
        #[strum(serialize_all = "lowercase")]
        pub enum Op { $($(#[$doc])* $name),* }

        impl Op {
            /// How many operands it takes. The columns get three, and ignore the spare ones.
            pub const fn arity(self) -> usize {
                match self { $(Self::$name => $arity),* }
            }

            /// Its symbol, if it is written between its operands.
            pub(crate) fn infix(self) -> Option<(&'static str, Precedence)> {
                match self { $(Self::$name => $infix),* }
            }

            /// Other words for it in the names of libraries' functions.
            pub fn synonyms(self) -> &'static [&'static str] {
                match self { $(Self::$name => &$synonyms),* }
            }

            pub(crate) const fn yields(self) -> Yields {
                match self { $(Self::$name => $yields),* }
            }

            /// Where the least change to an operand can move its result by one.
            pub(crate) fn jump(self) -> Option<Jump> {
                match self { $(Self::$name => $jumps),* }
            }

            /// Whether it takes several steps, so that its result may be far smaller than the
            /// values that were rounded.
            pub(crate) fn cancels_within(self) -> bool {
                match self { $(Self::$name => $cancels_within),* }
            }

            /// Its result in the host's `f32` or `f64`.
            pub(crate) fn on_host<F: Float>(self, operands: [F; 3]) -> F {
                match self { $(Self::$name => { let $floats = operands; $host })* }
            }

            /// Its result in real numbers, unless the arithmetic cannot vouch for one.
            #[inline(always)]
            pub(crate) fn exact<R: Real>(self, operands: [&R; 3]) -> Option<R> {
                match self { $(Self::$name => { let $reals = operands; $exact })* }
            }

            /// How much its result changes with each operand, in magnitude.
            #[inline(always)]
            pub(crate) fn slopes(self, operands: [f64; 3], result: f64) -> [f64; 3] {
                match self {
                    $(Self::$name => { let ($doubles, $result) = (operands, result); $slopes })*
                }
            }

            /// Bounds the error of each lane's result, from the bounds on its operands.
            #[inline(always)]
            pub(crate) fn bound(self, lanes: Lanes<'_>) {
                match self { $(Self::$name => lanes.each(|$bounded, $step| $bound)),* }
            }

            /// Whether [`Op::bound`] depends on how large an operand is, besides its error.
            pub(crate) fn bound_reads_sizes(self) -> bool {
                match self { $(Self::$name => $bound_reads_sizes),* }
            }
        }
    };
}

operations! {
    /// `a + b`.
    Add {
        arity: 2, infix: Some(("+", Precedence::Sum)), synonyms: ["sum", "plus"],
        yields: Yields::Rounded, jumps: None, cancels_within: false,
        host: |[a, b, _]| a + b,
        exact: |[a, b, _]| a.add(b),
        slopes: |_, _| [1.0, 1.0, 0.0],
        bound: |[a, b, _], step| step.rounded(a.error + b.error) + step.underflow.flush,
        bound_reads_sizes: false,
    }
    /// `a - b`.
    Sub {
        arity: 2, infix: Some(("-", Precedence::Sum)), synonyms: ["subtract", "minus", "diff"],
        yields: Yields::Rounded, jumps: None, cancels_within: false,
        host: |[a, b, _]| a - b,
        exact: |[a, b, _]| a.sub(b),
        slopes: |_, _| [1.0, 1.0, 0.0],
        bound: |[a, b, _], step| step.rounded(a.error + b.error) + step.underflow.flush,
        bound_reads_sizes: false,
    }
    /// `a * b`.
    Mul {
        arity: 2, infix: Some(("*", Precedence::Product)),
        synonyms: ["mult", "multiply", "times", "prod", "product"],
        yields: Yields::Rounded, jumps: None, cancels_within: false,
        host: |[a, b, _]| a * b,
        exact: |[a, b, _]| a.mul(b),
        slopes: |[a, b, _], _| [b, a, 0.0],
        bound: |[a, b, _], step| {
            let (a, b) = (a.losing(step.underflow.split), b.losing(step.underflow.split));
            step.rounded(a.error * b.most() + b.error * a.size) + step.underflow.product
        },
        bound_reads_sizes: true,
    }
    /// `a / b`.
    Div {
        arity: 2, infix: Some(("/", Precedence::Product)), synonyms: ["divide"],
        yields: Yields::Rounded, jumps: None, cancels_within: false,
        host: |[a, b, _]| a / b,
        exact: |[a, b, _]| a.div(b),
        slopes: |[_, b, _], result| [1.0 / b, result / b, 0.0],
        bound: |[a, b, _], step| {
            let (a, b) = (a.losing(step.underflow.remainder), b.losing(step.underflow.split));
            let inherited = (a.error + step.result * b.error) / b.least();
            only_if(b.least() > 0.0, step.rounded(inherited) + step.underflow.product)
        },
        bound_reads_sizes: true,
    }
    /// The square root.
    Sqrt {
        arity: 1, infix: None, synonyms: [],
        yields: Yields::Rounded, jumps: None, cancels_within: false,
        host: |[a, ..]| a.sqrt(),
        exact: |[a, ..]| a.sqrt(),
        slopes: |_, result| [if result > 0.0 { 0.5 / result } else { 0.0 }, 0.0, 0.0],
        // |√x − √a| = |x − a| / (√x + √a), and √x is at least x / √a for x up to a.
        bound: |[a, ..], step| {
            let a = a.losing(step.underflow.remainder);
            let inherited = a.error * (step.result / (a.least() + a.size));
            if a.most() == 0.0 { 0.0 } else { only_if(a.least() > 0.0, step.rounded(inherited)) }
        },
        bound_reads_sizes: true,
    }
    /// `-a`.
    Neg {
        arity: 1, infix: None, synonyms: ["negate"],
        yields: Yields::Exact, jumps: None, cancels_within: false,
        host: |[a, ..]| -a,
        exact: |[a, ..]| Some(a.neg()),
        slopes: |_, _| [1.0, 0.0, 0.0],
        bound: |[a, ..], _| a.error,
        bound_reads_sizes: false,
    }
    /// The magnitude.
    Abs {
        arity: 1, infix: None, synonyms: [],
        yields: Yields::Exact, jumps: None, cancels_within: false,
        host: |[a, ..]| a.abs(),
        exact: |[a, ..]| Some(a.abs()),
        slopes: |_, _| [1.0, 0.0, 0.0],
        bound: |[a, ..], _| a.error,
        bound_reads_sizes: false,
    }
    /// The greatest integer not above `a`.
    Floor {
        arity: 1, infix: None, synonyms: [],
        yields: Yields::Exact, jumps: Some(Jump::AtIntegers), cancels_within: false,
        host: |[a, ..]| a.floor(),
        exact: |[a, ..]| a.floor(),
        slopes: |_, _| [0.0; 3],
        bound: |[a, ..], step| only_if(step.clears_jump(a.error), 0.0),
        bound_reads_sizes: false,
    }
    /// `a - floor(a)`.
    Fract {
        arity: 1, infix: None, synonyms: [],
        yields: Yields::Rounded, jumps: Some(Jump::AtIntegers), cancels_within: false,
        host: |[a, ..]| a - a.floor(),
        exact: |[a, ..]| a.sub(&a.floor()?),
        slopes: |_, _| [1.0, 0.0, 0.0],
        bound: |[a, ..], step| {
            only_if(step.clears_jump(a.error), step.rounded(a.error) + step.underflow.flush)
        },
        bound_reads_sizes: false,
    }
    /// The lesser of two.
    Min {
        arity: 2, infix: None, synonyms: [],
        yields: Yields::Operand, jumps: None, cancels_within: false,
        host: |[a, b, _]| a.min(b),
        exact: |[a, b, _]| Some(if a.compare(b)?.is_le() { a } else { b }.clone()),
        slopes: |[a, b, _], result| [(result == a).into(), (result == b).into(), 0.0],
        bound: |[a, b, _], step| step.either(a, b),
        bound_reads_sizes: false,
    }
    /// The greater of two.
    Max {
        arity: 2, infix: None, synonyms: [],
        yields: Yields::Operand, jumps: None, cancels_within: false,
        host: |[a, b, _]| a.max(b),
        exact: |[a, b, _]| Some(if a.compare(b)?.is_ge() { a } else { b }.clone()),
        slopes: |[a, b, _], result| [(result == a).into(), (result == b).into(), 0.0],
        bound: |[a, b, _], step| step.either(a, b),
        bound_reads_sizes: false,
    }
    /// `a + (b - a) * t`.
    Mix {
        arity: 3, infix: None, synonyms: ["lerp"],
        yields: Yields::Rounded, jumps: None, cancels_within: true,
        host: |[a, b, t]| a + (b - a) * t,
        exact: |[a, b, t]| a.add(&b.sub(a)?.mul(t)?),
        slopes: |[a, b, t], _| [t.abs().max(1.0), t, b - a],
        // Three roundings of each term cover both a + (b − a)t and a(1 − t) + bt.
        bound: |operands, step| {
            let [a, b, t] = operands.map(|operand| operand.losing(step.underflow.split));
            let inherited = a.error + (a.error + b.error) * t.most() + (a.size + b.size) * t.error;
            let terms = a.most() + (a.most() + b.most()) * t.most();
            let thrice = step.relative * (3.0 + step.relative * (3.0 + step.relative));
            inherited + thrice * terms + 2.0 * step.underflow.product + step.underflow.flush
        },
        bound_reads_sizes: true,
    }
    /// `a < b`.
    Lt {
        arity: 2, infix: Some(("<", Precedence::Comparison)), synonyms: [],
        yields: Yields::Truth, jumps: Some(Jump::AtEquality), cancels_within: false,
        host: |[a, b, _]| one_if(a < b),
        exact: |[a, b, _]| Real::from_double(one_if(a.compare(b)?.is_lt())),
        slopes: |_, _| [0.0; 3],
        bound: |[a, b, _], step| only_if(step.clears_jump(a.error + b.error), 0.0),
        bound_reads_sizes: false,
    }
    /// `a <= b`.
    Le {
        arity: 2, infix: Some(("<=", Precedence::Comparison)), synonyms: [],
        yields: Yields::Truth, jumps: Some(Jump::AtEquality), cancels_within: false,
        host: |[a, b, _]| one_if(a <= b),
        exact: |[a, b, _]| Real::from_double(one_if(a.compare(b)?.is_le())),
        slopes: |_, _| [0.0; 3],
        bound: |[a, b, _], step| only_if(step.clears_jump(a.error + b.error), 0.0),
        bound_reads_sizes: false,
    }
    /// `a > b`.
    Gt {
        arity: 2, infix: Some((">", Precedence::Comparison)), synonyms: [],
        yields: Yields::Truth, jumps: Some(Jump::AtEquality), cancels_within: false,
        host: |[a, b, _]| one_if(a > b),
        exact: |[a, b, _]| Real::from_double(one_if(a.compare(b)?.is_gt())),
        slopes: |_, _| [0.0; 3],
        bound: |[a, b, _], step| only_if(step.clears_jump(a.error + b.error), 0.0),
        bound_reads_sizes: false,
    }
    /// `a >= b`.
    Ge {
        arity: 2, infix: Some((">=", Precedence::Comparison)), synonyms: [],
        yields: Yields::Truth, jumps: Some(Jump::AtEquality), cancels_within: false,
        host: |[a, b, _]| one_if(a >= b),
        exact: |[a, b, _]| Real::from_double(one_if(a.compare(b)?.is_ge())),
        slopes: |_, _| [0.0; 3],
        bound: |[a, b, _], step| only_if(step.clears_jump(a.error + b.error), 0.0),
        bound_reads_sizes: false,
    }
    /// `a == b`.
    Eq {
        arity: 2, infix: Some(("==", Precedence::Comparison)), synonyms: [],
        yields: Yields::Truth, jumps: Some(Jump::AtEquality), cancels_within: false,
        host: |[a, b, _]| one_if(a == b),
        exact: |[a, b, _]| Real::from_double(one_if(a.compare(b)?.is_eq())),
        slopes: |_, _| [0.0; 3],
        bound: |[a, b, _], step| only_if(step.clears_jump(a.error + b.error), 0.0),
        bound_reads_sizes: false,
    }
    /// `a != b`.
    Ne {
        arity: 2, infix: Some(("!=", Precedence::Comparison)), synonyms: [],
        yields: Yields::Truth, jumps: Some(Jump::AtEquality), cancels_within: false,
        host: |[a, b, _]| one_if(a != b),
        exact: |[a, b, _]| Real::from_double(one_if(a.compare(b)?.is_ne())),
        slopes: |_, _| [0.0; 3],
        bound: |[a, b, _], step| only_if(step.clears_jump(a.error + b.error), 0.0),
        bound_reads_sizes: false,
    }
    /// e to the power `a`.
    Exp {
        arity: 1, infix: None, synonyms: [],
        yields: Yields::Approximated, jumps: None, cancels_within: false,
        host: |[a, ..]| a.exp(),
        exact: |[a, b, _]| R::function(Op::Exp, a, b),
        slopes: |_, result| [result, 0.0, 0.0],
        bound: |[a, ..], step| step.approximated(inherited::exp(a, step)),
        bound_reads_sizes: true,
    }
    /// The natural logarithm.
    Log {
        arity: 1, infix: None, synonyms: ["ln"],
        yields: Yields::Approximated, jumps: None, cancels_within: false,
        host: |[a, ..]| a.ln(),
        exact: |[a, b, _]| R::function(Op::Log, a, b),
        slopes: |[a, ..], _| [1.0 / a, 0.0, 0.0],
        bound: |[a, ..], step| step.approximated(inherited::log(a)),
        bound_reads_sizes: true,
    }
    /// `a` to the power `b`, for an `a` that is not negative.
    Pow {
        arity: 2, infix: None, synonyms: ["power"],
        yields: Yields::Approximated, jumps: None, cancels_within: false,
        host: |[a, b, _]| a.powf(b),
        exact: |[a, b, _]| R::function(Op::Pow, a, b),
        slopes: |[a, b, _], result| [result * b / a, result * a.ln(), 0.0],
        bound: |[a, b, _], step| step.approximated(inherited::pow(a, b, step)),
        bound_reads_sizes: true,
    }
    /// The sine of an angle in radians.
    Sin {
        arity: 1, infix: None, synonyms: ["sine"],
        yields: Yields::Approximated, jumps: None, cancels_within: false,
        host: |[a, ..]| a.sin(),
        exact: |[a, b, _]| R::function(Op::Sin, a, b),
        slopes: |[a, ..], _| [a.cos(), 0.0, 0.0],
        bound: |[a, ..], step| step.approximated(inherited::wave(a, a.size.cos())),
        bound_reads_sizes: true,
    }
    /// The cosine.
    Cos {
        arity: 1, infix: None, synonyms: ["cosine"],
        yields: Yields::Approximated, jumps: None, cancels_within: false,
        host: |[a, ..]| a.cos(),
        exact: |[a, b, _]| R::function(Op::Cos, a, b),
        slopes: |[a, ..], _| [a.sin(), 0.0, 0.0],
        bound: |[a, ..], step| step.approximated(inherited::wave(a, a.size.sin())),
        bound_reads_sizes: true,
    }
    /// The tangent.
    Tan {
        arity: 1, infix: None, synonyms: ["tangent"],
        yields: Yields::Approximated, jumps: None, cancels_within: false,
        host: |[a, ..]| a.tan(),
        exact: |[a, b, _]| R::function(Op::Tan, a, b),
        slopes: |_, result| [1.0 + result * result, 0.0, 0.0],
        bound: |[a, ..], step| step.approximated(inherited::tan(a, step)),
        bound_reads_sizes: true,
    }
    /// The angle from −π/2 to π/2 whose sine is `a`.
    Asin {
        arity: 1, infix: None, synonyms: ["arcsin"],
        yields: Yields::Approximated, jumps: None, cancels_within: false,
        host: |[a, ..]| a.asin(),
        exact: |[a, b, _]| R::function(Op::Asin, a, b),
        slopes: |[a, ..], _| [arcsine_slope(a), 0.0, 0.0],
        bound: |[a, ..], step| step.approximated(inherited::arcsine(a)),
        bound_reads_sizes: true,
    }
    /// The angle from 0 to π whose cosine is `a`.
    Acos {
        arity: 1, infix: None, synonyms: ["arccos"],
        yields: Yields::Approximated, jumps: None, cancels_within: false,
        host: |[a, ..]| a.acos(),
        exact: |[a, b, _]| R::function(Op::Acos, a, b),
        slopes: |[a, ..], _| [arcsine_slope(a), 0.0, 0.0],
        bound: |[a, ..], step| step.approximated(inherited::arcsine(a)),
        bound_reads_sizes: true,
    }
    /// The angle from −π to π of the point whose y is `a` and whose x is `b`.
    Atan2 {
        arity: 2, infix: None, synonyms: ["atan", "arctan"],
        yields: Yields::Approximated, jumps: None, cancels_within: false,
        host: |[a, b, _]| a.atan2(b),
        exact: |[a, b, _]| R::function(Op::Atan2, a, b),
        slopes: |[a, b, _], _| [b, a, 0.0].map(|other| other / a.hypot(b) / a.hypot(b)),
        bound: |[a, b, _], step| step.approximated(inherited::atan2(a, b, step)),
        bound_reads_sizes: true,
    }
    /// An angle in degrees, as radians.
    Radians {
        arity: 1, infix: None, synonyms: ["rad"],
        yields: Yields::Approximated, jumps: None, cancels_within: false,
        host: |[a, ..]| a.to_radians(),
        exact: |[a, b, _]| R::function(Op::Radians, a, b),
        slopes: |_, _| [1_f64.to_radians(), 0.0, 0.0],
        bound: |[a, ..], step| step.approximated(inherited::scaled(a, 1_f64.to_radians(), step)),
        bound_reads_sizes: true,
    }
    /// An angle in radians, as degrees.
    Degrees {
        arity: 1, infix: None, synonyms: ["deg"],
        yields: Yields::Approximated, jumps: None, cancels_within: false,
        host: |[a, ..]| a.to_degrees(),
        exact: |[a, b, _]| R::function(Op::Degrees, a, b),
        slopes: |_, _| [1_f64.to_degrees(), 0.0, 0.0],
        bound: |[a, ..], step| step.approximated(inherited::scaled(a, 1_f64.to_degrees(), step)),
        bound_reads_sizes: true,
    }
}

/// How tightly a piece of an expression holds together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    Comparison,
    Sum,
    Product,
    Atom,
}

/// What kind of result an operation has. Only the first two are allowed an error of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Yields {
    /// A number that may not fit the format.
    Rounded,
    /// The same, from an elementary function, whose claim may have a domain and an absolute term.
    Approximated,
    /// A number that always fits.
    Exact,
    /// One of its operands.
    Operand,
    /// A `bool` in a shader, and 1 or 0 in an expression.
    Truth,
}

/// Where an operation's result is not continuous.
#[derive(Clone, Copy)]
pub(crate) enum Jump {
    AtIntegers,
    AtEquality,
}

impl Op {
    /// The five arithmetic operations of IEEE 754.
    pub const BASIC: [Self; 5] = [Self::Add, Self::Sub, Self::Mul, Self::Div, Self::Sqrt];

    /// The elementary functions and the angle conversions.
    pub const FUNCTIONS: [Self; 11] = {
        use Op::{Acos, Asin, Atan2, Cos, Degrees, Exp, Log, Pow, Radians, Sin, Tan};
        [Exp, Log, Pow, Sin, Cos, Tan, Asin, Acos, Atan2, Radians, Degrees]
    };

    /// Whether it is one of [`Op::FUNCTIONS`].
    pub fn is_function(self) -> bool {
        self.yields() == Yields::Approximated
    }

    /// Whether a shader's function for it returns a `bool`.
    pub fn is_comparison(self) -> bool {
        self.yields() == Yields::Truth
    }

    /// Whether its result always fits the format, so that it is allowed no error of its own.
    pub fn is_exact(self) -> bool {
        !matches!(self.yields(), Yields::Rounded | Yields::Approximated)
    }
}

impl Jump {
    /// How far an operation's operands are from the nearest jump.
    pub(crate) fn margin<R: Real>(self, [a, b, _]: [&R; 3]) -> Option<f64> {
        match self {
            Self::AtEquality => Some(a.sub(b)?.nearest().abs()),
            Self::AtIntegers => {
                let above = a.sub(&a.floor()?)?;
                let below = R::from_double(1.0)?.sub(&above)?;
                Some(above.nearest().min(below.nearest()))
            }
        }
    }
}

/// At ±1 the slope is infinite, and only an exact operand is judged.
fn arcsine_slope(a: f64) -> f64 {
    if a.abs() < 1.0 { 1.0 / ((1.0 - a) * (1.0 + a)).sqrt() } else { 0.0 }
}

fn one_if<F: Float>(holds: bool) -> F {
    if holds { F::one() } else { F::zero() }
}
