//! The functions that must be bit-exact, and what the host says that each returns.

use fp64_lab_kernel::UNWRITTEN;

use super::hard_doubles::Family;
use crate::ball::two_sum;
use crate::number::rounded_to_odd;
use crate::{Format, Op, Subnormals, hex};

/// Up to three operands. A function that takes fewer ignores the last.
pub type Operands = [f64; 3];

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
    /// The bits of a double.
    Double(fn(Operands) -> f64),
    /// The bits of either operand that equals this. A NaN operand leaves the choice open.
    Choice(fn(Operands) -> f64),
    /// A `bool`.
    Truth(fn(Operands) -> bool),
    /// `a - b` rounded once to `f32`, in a scalar of this type.
    Single(Scalar),
    /// `a - b` rounded to a double and then split, in a vector of this type.
    Split(Scalar),
}

/// One function's duty.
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

/// The probes of [`ARITHMETIC`].
pub const ARITHMETIC_PROBES: [&str; 7] =
    ["ieee-add", "ieee-sub", "ieee-mul", "ieee-fma", "ieee-div", "ieee-sqrt", "ieee-scalars"];

/// IEEE 754's operations on doubles.
pub const ARITHMETIC: &[Contract] = {
    use Family::{Fused, Integer, Product, Quotient, Root, Sum};
    use Reference::{Choice, Double, Truth};
    let [add, sub, mul, fma, div, sqrt, scalars] = ARITHMETIC_PROBES;
    &[
        contract(add, Function::Op(Op::Add), Sum, Double(|[a, b, _]| a + b)),
        contract(sub, Function::Op(Op::Sub), Sum, Double(|[a, b, _]| a - b)),
        contract(mul, Function::Op(Op::Mul), Product, Double(|[a, b, _]| a * b)),
        contract(fma, Function::Named("fma_fp64", 3), Fused, Double(|[a, b, c]| a.mul_add(b, c))),
        contract(div, Function::Op(Op::Div), Quotient, Double(|[a, b, _]| a / b)),
        contract(sqrt, Function::Op(Op::Sqrt), Root, Double(|[a, ..]| a.sqrt())),
        contract(scalars, Function::Op(Op::Neg), Integer, Double(|[a, ..]| -a)),
        contract(scalars, Function::Op(Op::Abs), Integer, Double(|[a, ..]| a.abs())),
        contract(scalars, Function::Op(Op::Floor), Integer, Double(|[a, ..]| a.floor())),
        contract(scalars, Function::Op(Op::Fract), Integer, Double(|[a, ..]| a - a.floor())),
        contract(scalars, Function::Op(Op::Min), Sum, Choice(|[a, b, _]| a.min(b))),
        contract(scalars, Function::Op(Op::Max), Sum, Choice(|[a, b, _]| a.max(b))),
        contract(scalars, Function::Op(Op::Lt), Sum, Truth(|[a, b, _]| a < b)),
        contract(scalars, Function::Op(Op::Le), Sum, Truth(|[a, b, _]| a <= b)),
        contract(scalars, Function::Op(Op::Gt), Sum, Truth(|[a, b, _]| a > b)),
        contract(scalars, Function::Op(Op::Ge), Sum, Truth(|[a, b, _]| a >= b)),
        contract(scalars, Function::Op(Op::Eq), Sum, Truth(|[a, b, _]| a == b)),
        contract(scalars, Function::Op(Op::Ne), Sum, Truth(|[a, b, _]| a != b)),
    ]
};

/// The probes of [`CLOSE_CALLS`].
pub const CLOSE_CALL_PROBES: [&str; 2] = ["ieee-near-ties", "ieee-single-bits"];

/// Some of the same operations, where one bit decides the result.
pub const CLOSE_CALLS: &[Contract] = {
    use Family::{FusedNearTie, ProductNearTie, QuotientNearTie, RootNearTie, SingleBit};
    use Function::Named;
    use Reference::{Double, Truth};
    let [ties, bits] = CLOSE_CALL_PROBES;
    &[
        contract(ties, Function::Op(Op::Mul), ProductNearTie, Double(|[a, b, _]| a * b)),
        contract(ties, Named("fma_fp64", 3), FusedNearTie, Double(|[a, b, c]| a.mul_add(b, c))),
        contract(ties, Function::Op(Op::Div), QuotientNearTie, Double(|[a, b, _]| a / b)),
        contract(ties, Function::Op(Op::Sqrt), RootNearTie, Double(|[a, ..]| a.sqrt())),
        contract(bits, Function::Op(Op::Add), SingleBit, Double(|[a, b, _]| a + b)),
        contract(bits, Function::Op(Op::Floor), SingleBit, Double(|[a, ..]| a.floor())),
        contract(bits, Function::Op(Op::Lt), SingleBit, Truth(|[a, b, _]| a < b)),
        contract(bits, Function::Op(Op::Le), SingleBit, Truth(|[a, b, _]| a <= b)),
        contract(bits, Function::Op(Op::Eq), SingleBit, Truth(|[a, b, _]| a == b)),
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
            Reference::Double(_) | Reference::Choice(_) => "vec2<u32>".to_owned(),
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
            Self::Double(_) | Self::Choice(_) | Self::Split(_) => 2,
        }
    }

    /// The right words. A result of one word is followed by a zero.
    pub fn words(self, operands: Operands) -> [u32; 2] {
        let [a, b, _] = operands;
        match self {
            Self::Double(right) | Self::Choice(right) => Format::Binary64.encode(right(operands)),
            Self::Truth(right) => [right(operands).into(), 0],
            Self::Single(_) => [difference_rounded_once(a, b).to_bits(), 0],
            Self::Split(_) => split(a - b),
        }
    }

    /// Whether `got` is right. Any NaN stands for any other, and only a float may be flushed.
    pub fn accepts(self, operands: Operands, got: [u32; 2], subnormals: Subnormals) -> bool {
        let right = self.words(operands);
        let (value, [a, b, _]) = (self.value(got), operands);
        match self {
            Self::Double(_) => got == right || (value.is_nan() && self.value(right).is_nan()),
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
            Self::Double(_) | Self::Choice(_) => Format::Binary64.decode(words),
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
