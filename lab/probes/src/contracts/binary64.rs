//! The functions that must be bit-exact, and what the host says that each returns.

use fp64_lab_kernel::UNWRITTEN;

use super::hard_doubles::Family;
pub use super::hard_doubles::Operands;
use crate::ball::two_sum;
use crate::number::rounded_to_odd;
use crate::op::Yields;
use crate::{Format, Op, Subnormals, hex};

/// How a function is found in a library.
#[derive(Clone, Copy)]
pub enum Function {
    /// As the flavor's `ops` name it.
    Op(Op),
    /// By this name, with this many operands.
    Named(&'static str, usize),
}

/// The type in which a function returns the words of an `f32`.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Scalar {
    /// As floats, which a device may flush.
    F32,
    /// As their bits.
    U32,
}

/// The right result, as a function of the operands.
#[derive(Clone, Copy)]
pub enum Reference {
    /// The bits of the host's result.
    Double(Op),
    /// The bits of `a * b + c`, rounded once.
    Fma,
    /// The bits of either operand that equals the host's result. A NaN leaves the choice open.
    Choice(Op),
    /// A `bool`.
    Truth(Op),
    /// `a - b` rounded once to `f32`, in a scalar of this type.
    Single(Scalar),
    /// `a - b` rounded to a double and then split, in a vector of this type.
    Split(Scalar),
}

/// What one function must return, and on which cases.
pub struct Contract {
    /// The probe that reports it.
    pub probe: &'static str,
    /// The function.
    pub function: Function,
    /// Its right results.
    pub reference: Reference,
    family: Family,
}

const fn contract(
    probe: &'static str,
    function: Function,
    family: Family,
    reference: Reference,
) -> Contract {
    Contract { probe, function, reference, family }
}

const fn operation(probe: &'static str, op: Op, family: Family) -> Contract {
    let reference = match op.yields() {
        Yields::Rounded | Yields::Approximated | Yields::Exact => Reference::Double(op),
        Yields::Operand => Reference::Choice(op),
        Yields::Truth => Reference::Truth(op),
    };
    contract(probe, Function::Op(op), family, reference)
}

/// The probes of [`ARITHMETIC`].
pub const ARITHMETIC_PROBES: [&str; 7] =
    ["ieee-add", "ieee-sub", "ieee-mul", "ieee-fma", "ieee-div", "ieee-sqrt", "ieee-scalars"];

/// IEEE 754's operations on doubles.
pub const ARITHMETIC: &[Contract] = {
    use Family::{Fused, Integer, Product, Quotient, Root, Sum};
    let [add, sub, mul, fma, div, sqrt, scalars] = ARITHMETIC_PROBES;
    &[
        operation(add, Op::Add, Sum),
        operation(sub, Op::Sub, Sum),
        operation(mul, Op::Mul, Product),
        contract(fma, Function::Named("fma_fp64", 3), Fused, Reference::Fma),
        operation(div, Op::Div, Quotient),
        operation(sqrt, Op::Sqrt, Root),
        operation(scalars, Op::Neg, Integer),
        operation(scalars, Op::Abs, Integer),
        operation(scalars, Op::Floor, Integer),
        operation(scalars, Op::Fract, Integer),
        operation(scalars, Op::Min, Sum),
        operation(scalars, Op::Max, Sum),
        operation(scalars, Op::Lt, Sum),
        operation(scalars, Op::Le, Sum),
        operation(scalars, Op::Gt, Sum),
        operation(scalars, Op::Ge, Sum),
        operation(scalars, Op::Eq, Sum),
        operation(scalars, Op::Ne, Sum),
    ]
};

/// The probes of [`CLOSE_CALLS`].
pub const CLOSE_CALL_PROBES: [&str; 2] = ["ieee-near-ties", "ieee-single-bits"];

/// Some of the same operations, where one bit decides the result.
pub const CLOSE_CALLS: &[Contract] = {
    use Family::{FusedNearTie, ProductNearTie, QuotientNearTie, RootNearTie, SingleBit};
    use Function::Named;
    let [ties, bits] = CLOSE_CALL_PROBES;
    &[
        operation(ties, Op::Mul, ProductNearTie),
        contract(ties, Named("fma_fp64", 3), FusedNearTie, Reference::Fma),
        operation(ties, Op::Div, QuotientNearTie),
        operation(ties, Op::Sqrt, RootNearTie),
        operation(bits, Op::Add, SingleBit),
        operation(bits, Op::Floor, SingleBit),
        operation(bits, Op::Lt, SingleBit),
        operation(bits, Op::Le, SingleBit),
        operation(bits, Op::Eq, SingleBit),
    ]
};

/// The probes of [`DIFFERENCES`].
pub const DIFFERENCE_PROBES: [&str; 2] = ["fp64u32-to-f32", "fp64u32-to-fp64"];

/// luma.gl's differences of two doubles.
pub const DIFFERENCES: &[Contract] = {
    use Family::Narrowing;
    use Function::Named;
    use Reference::{Single, Split};
    let [single, split] = DIFFERENCE_PROBES;
    &[
        contract(single, Named("sub_fp64u32_to_f32_bits", 2), Narrowing, Single(Scalar::U32)),
        contract(single, Named("sub_fp64u32_to_f32", 2), Narrowing, Single(Scalar::F32)),
        contract(split, Named("sub_fp64u32_to_fp64_bits", 2), Narrowing, Split(Scalar::U32)),
        contract(split, Named("sub_fp64u32_to_fp64", 2), Narrowing, Split(Scalar::F32)),
    ]
};

impl Contract {
    /// The function's WGSL types.
    pub fn signature(&self) -> String {
        let result = match self.reference {
            Reference::Double(_) | Reference::Fma | Reference::Choice(_) => "vec2<u32>".to_owned(),
            Reference::Truth(_) => "bool".to_owned(),
            Reference::Single(scalar) => scalar.to_string(),
            Reference::Split(scalar) => format!("vec2<{scalar}>"),
        };
        format!("({}) -> {result}", vec!["vec2<u32>"; self.function.arity()].join(", "))
    }

    /// `count` hard cases for the function, which is also their seed.
    pub fn cases(&self, count: usize) -> Vec<Operands> {
        self.family.cases(count)
    }
}

impl Function {
    /// How many operands it takes.
    pub fn arity(self) -> usize {
        match self {
            Self::Op(op) => op.arity(),
            Self::Named(_, arity) => arity,
        }
    }
}

impl Reference {
    /// Words in the result.
    pub fn result_words(self) -> usize {
        match self {
            Self::Truth(_) | Self::Single(_) => 1,
            Self::Double(_) | Self::Fma | Self::Choice(_) | Self::Split(_) => 2,
        }
    }

    /// The right words. A result of one word is followed by a zero.
    pub fn words(self, operands: Operands) -> [u32; 2] {
        let [a, b, c] = operands;
        match self {
            Self::Double(op) | Self::Choice(op) => Format::Binary64.encode(op.on_host(operands)),
            Self::Fma => Format::Binary64.encode(a.mul_add(b, c)),
            Self::Truth(op) => [op.on_host(operands) as u32, 0],
            Self::Single(_) => [difference_rounded_once(a, b).to_bits(), 0],
            Self::Split(_) => split(a - b),
        }
    }

    /// Whether `got` is right. Any NaN stands for any other, and only a float may be flushed.
    pub fn accepts(self, operands: Operands, got: [u32; 2], subnormals: Subnormals) -> bool {
        let right = self.words(operands);
        let (value, [a, b, _]) = (self.value(got), operands);
        match self {
            Self::Double(_) | Self::Fma => {
                got == right || (value.is_nan() && self.value(right).is_nan())
            }
            Self::Choice(_) => {
                let is_an_operand = [a, b].iter().any(|x| x.to_bits() == value.to_bits());
                let is_open = a.is_nan() || b.is_nan();
                (is_an_operand && (is_open || value == self.value(right)))
                    || (is_open && value.is_nan())
            }
            Self::Truth(_) => got == right,
            Self::Single(scalar) | Self::Split(scalar) => {
                let may_flush = scalar == Scalar::F32 && subnormals == Subnormals::MayFlush;
                got.into_iter().zip(right).all(|(got, right)| {
                    let [float, due] = [got, right].map(f32::from_bits);
                    got == right
                        || (float.is_nan() && due.is_nan() && got != UNWRITTEN)
                        || (may_flush && float == 0.0 && due.is_subnormal())
                })
            }
        }
    }

    /// The number that a result's words stand for.
    pub fn value(self, words: [u32; 2]) -> f64 {
        match self {
            Self::Double(_) | Self::Fma | Self::Choice(_) => Format::Binary64.decode(words),
            Self::Truth(_) => words[0].into(),
            Self::Single(_) | Self::Split(_) => Format::DoubleSingle.decode(words),
        }
    }

    /// A result's words, exactly.
    pub fn text(self, words: [u32; 2]) -> String {
        match self {
            Self::Split(_) => Format::DoubleSingle.text(words),
            _ => hex(self.value(words)),
        }
    }
}

fn difference_rounded_once(a: f64, b: f64) -> f32 {
    let (difference, tail) = two_sum(a, -b);
    // The tail is NaN only where the difference is far beyond any `f32`, or NaN itself.
    (if tail.is_nan() { difference } else { rounded_to_odd(difference, tail) }) as f32
}

/// The nearest `f32` and the nearest to the rest, with every zero positive.
fn split(x: f64) -> [u32; 2] {
    let high = x as f32;
    let low = if high.is_finite() { (x - f64::from(high)) as f32 } else { 0.0 };
    [high, low].map(|word| if word == 0.0 { 0 } else { word.to_bits() })
}
