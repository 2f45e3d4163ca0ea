//! The scalar functions, and the one definition of what each computes.
//!
//! The vector machine inlines these with a constant function and type, so they must stay free of
//! calls on the common paths.

use half::f16;

use super::{Type, small};

/// A function of one scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// The same bits as another type.
    Bitcast,
    /// Bitwise or logical complement.
    Not,
    /// The number of one bits.
    CountOnes,
    /// The bits in reverse order.
    ReverseBits,
    /// The place of the lowest one bit, or -1.
    LowestOne,
    /// The place of the highest one bit, or -1.
    HighestOne,
    /// Flips the sign bit.
    FNegate,
    /// Clears the sign bit.
    FAbs,
    /// Rounds down.
    Floor,
    /// Rounds up.
    Ceil,
    /// Rounds towards zero.
    Trunc,
    /// Rounds to nearest, ties to even.
    Round,
    /// The correctly rounded square root.
    Sqrt,
    /// `1 / sqrt(a)`, computed as a double and then rounded.
    InverseSqrt,
    /// Turns a subnormal into a zero of its sign.
    FlushSubnormal,
    /// Whether it is a NaN.
    IsNan,
    /// Whether it is an infinity.
    IsInf,
    /// A function that is computed as a double and then rounded.
    Transcendental(Transcendental),
    /// `frexp`'s fraction.
    Fraction,
    /// `frexp`'s exponent.
    Exponent,
    /// Float to float.
    FToF,
    /// Float to unsigned, towards zero and saturating.
    FToU,
    /// Float to signed, towards zero and saturating.
    FToS,
    /// Unsigned to float.
    UToF,
    /// Signed to float.
    SToF,
    /// Truncates an integer, or extends it with zeros.
    UToU,
    /// Truncates an integer, or extends its sign.
    SToS,
    /// The bits of the nearest half.
    PackHalf,
    /// The half in an integer's low bits.
    UnpackHalf,
}

/// A function of one float whose accuracy shading languages leave open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is WGSL's function of that name")]
pub enum Transcendental {
    Exp,
    Exp2,
    Log,
    Log2,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
}

/// A function of two scalars. `F` is for floats, `U` for unsigned and `S` for signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// `a + b`.
    FAdd,
    /// `a - b`.
    FSub,
    /// `a * b`.
    FMul,
    /// `a / b`, correctly rounded.
    FDiv,
    /// `b` if it is less or `a` is a NaN, else `a`.
    FMin,
    /// `b` if it is greater or `a` is a NaN, else `a`.
    FMax,
    /// `a` to the power `b`.
    Pow,
    /// The angle of the point `(b, a)`.
    Atan2,
    /// `a` times two to the power of the integer `b`.
    Ldexp,
    /// `a == b`.
    FEqual,
    /// `a < b || a > b`, which unlike `a != b` is false for a NaN.
    FLessOrGreater,
    /// `a < b`.
    FLess,
    /// `a <= b`.
    FLessEqual,
    /// `a + b`, wrapping.
    Add,
    /// `a - b`, wrapping.
    Sub,
    /// `a * b`, wrapping.
    Mul,
    /// `a / b`. This and the next three give all ones when `b` is zero.
    UDiv,
    /// `a / b`, towards zero.
    SDiv,
    /// `a % b`.
    URem,
    /// `a % b`, with the sign of `a`.
    SRem,
    /// The lesser.
    UMin,
    /// The greater.
    UMax,
    /// The lesser.
    SMin,
    /// The greater.
    SMax,
    /// `a & b`, on integers or conditions, as are the next three.
    And,
    /// `a & !b`.
    AndNot,
    /// `a | b`.
    Or,
    /// `a ^ b`.
    Xor,
    /// `a << b`. Every shift takes `b` modulo the width.
    ShiftLeft,
    /// `a >> b`, bringing in zeros.
    UShiftRight,
    /// `a >> b`, bringing in the sign.
    SShiftRight,
    /// `a == b`, on integers or conditions.
    Equal,
    /// `a != b`, on integers or conditions.
    NotEqual,
    /// `a < b`.
    ULess,
    /// `a <= b`.
    ULessEqual,
    /// `a < b`.
    SLess,
    /// `a <= b`.
    SLessEqual,
}

impl Unary {
    /// The result's bits, given an operand of type `from` and a result of type `to`.
    #[inline(always)]
    pub fn apply(self, from: Type, to: Type, a: u64) -> u64 {
        match from {
            Type::I8 | Type::I16 => small::unary(self, from, to, a),
            Type::I64 | Type::F64 => wide::unary(self, to, a),
            _ => narrow::unary(self, to, a as u32),
        }
    }
}

impl Binary {
    /// The result's bits, given a first operand of type `ty`.
    #[inline(always)]
    pub fn apply(self, ty: Type, a: u64, b: u64) -> u64 {
        match ty {
            Type::I8 | Type::I16 => small::binary(self, ty, a, b),
            Type::I64 | Type::F64 => wide::binary(self, a, b),
            _ => narrow::binary(self, a as u32, b as u32).into(),
        }
    }

    /// Whether its result is a condition.
    pub fn is_comparison(self) -> bool {
        use Binary::*;
        matches!(self, FEqual | FLessOrGreater | FLess | FLessEqual)
            || matches!(self, Equal | NotEqual | ULess | ULessEqual | SLess | SLessEqual)
    }

    /// Whether it is one of the shifts.
    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::UShiftRight | Self::SShiftRight)
    }
}

/// The bits of `a * b + c`, rounded once.
#[inline(always)]
pub fn fused_multiply_add(ty: Type, a: u64, b: u64, c: u64) -> u64 {
    if ty.is_wide() { wide::fma(a, b, c) } else { narrow::fma(a as u32, b as u32, c as u32).into() }
}

impl Transcendental {
    fn apply(self, x: f64) -> f64 {
        match self {
            Self::Exp => libm::exp(x),
            Self::Exp2 => libm::exp2(x),
            Self::Log => libm::log(x),
            Self::Log2 => libm::log2(x),
            Self::Sin => libm::sin(x),
            Self::Cos => libm::cos(x),
            Self::Tan => libm::tan(x),
            Self::Asin => libm::asin(x),
            Self::Acos => libm::acos(x),
            Self::Atan => libm::atan(x),
            Self::Sinh => libm::sinh(x),
            Self::Cosh => libm::cosh(x),
            Self::Tanh => libm::tanh(x),
            Self::Asinh => libm::asinh(x),
            Self::Acosh => libm::acosh(x),
            Self::Atanh => libm::atanh(x),
        }
    }
}

/// A double holds any single times any power of two that matters, so this rounds only once.
#[inline(always)]
fn scale_single(x: f32, exponent: i32) -> f32 {
    let power = f64::from_bits(((exponent.clamp(-300, 300) + 1023) as u64) << 52);
    (f64::from(x) * power) as f32
}

macro_rules! arithmetic_of_width {
    ($width:ident, $unsigned:ty, $signed:ty, $float:ty, $nan:literal, $scale:path) => {
        mod $width {
            use super::*;

            const SIGN: $unsigned = 1 << (<$unsigned>::BITS - 1);

            /// Processors disagree on which NaN an operation gives, so every one becomes the same.
            #[inline(always)]
            pub fn bits(x: $float) -> $unsigned {
                if x.is_nan() { $nan } else { x.to_bits() }
            }

            #[inline(always)]
            fn mask(condition: bool) -> $unsigned {
                if condition { u32::MAX as $unsigned } else { 0 }
            }

            #[inline(always)]
            pub fn fma(a: $unsigned, b: $unsigned, c: $unsigned) -> $unsigned {
                let float = <$float>::from_bits;
                bits(float(a).mul_add(float(b), float(c)))
            }

            #[inline(always)]
            pub fn unary(op: Unary, to: Type, a: $unsigned) -> u64 {
                let (x, signed) = (<$float>::from_bits(a), a as $signed);
                let same_width = match op {
                    Unary::Bitcast => a,
                    Unary::Not => !a,
                    Unary::CountOnes => a.count_ones() as $unsigned,
                    Unary::ReverseBits => a.reverse_bits(),
                    Unary::LowestOne if a == 0 => !0,
                    Unary::LowestOne => a.trailing_zeros() as $unsigned,
                    Unary::HighestOne => {
                        ((<$unsigned>::BITS - a.leading_zeros()) as $unsigned).wrapping_sub(1)
                    }
                    Unary::FNegate => a ^ SIGN,
                    Unary::FAbs => a & !SIGN,
                    Unary::Floor => bits(x.floor()),
                    Unary::Ceil => bits(x.ceil()),
                    Unary::Trunc => bits(x.trunc()),
                    Unary::Round => bits(x.round_ties_even()),
                    Unary::Sqrt => bits(x.sqrt()),
                    Unary::InverseSqrt => bits((1.0 / (x as f64).sqrt()) as $float),
                    Unary::FlushSubnormal if x.abs() < <$float>::MIN_POSITIVE => a & SIGN,
                    Unary::FlushSubnormal => a,
                    Unary::IsNan => mask(x.is_nan()),
                    Unary::IsInf => mask(x.is_infinite()),
                    Unary::Transcendental(function) => bits(function.apply(x as f64) as $float),
                    Unary::Fraction => bits(libm::frexp(x as f64).0 as $float),
                    Unary::Exponent => libm::frexp(x as f64).1 as $unsigned,
                    Unary::FToF if to.is_wide() => return wide::bits(x as f64),
                    Unary::FToU if to.is_wide() => return x as u64,
                    Unary::FToS if to.is_wide() => return x as i64 as u64,
                    Unary::UToF if to.is_wide() => return (a as f64).to_bits(),
                    Unary::SToF if to.is_wide() => return (signed as f64).to_bits(),
                    Unary::SToS if to.is_wide() => return signed as i64 as u64,
                    Unary::FToF => narrow::bits(x as f32) as $unsigned,
                    Unary::FToU => x as u32 as $unsigned,
                    Unary::FToS => x as i32 as $unsigned,
                    Unary::UToF => (a as f32).to_bits() as $unsigned,
                    Unary::SToF => (signed as f32).to_bits() as $unsigned,
                    Unary::UToU | Unary::SToS => a,
                    Unary::PackHalf => f16::from_f32(x as f32).to_bits() as $unsigned,
                    Unary::UnpackHalf => bits(f16::from_bits(a as u16).to_f32() as $float),
                };
                if to.is_wide() { same_width as u64 } else { u64::from(same_width as u32) }
            }

            #[inline(always)]
            pub fn binary(op: Binary, a: $unsigned, b: $unsigned) -> $unsigned {
                let (x, y) = (<$float>::from_bits(a), <$float>::from_bits(b));
                let (i, j) = (a as $signed, b as $signed);
                match op {
                    Binary::FAdd => bits(x + y),
                    Binary::FSub => bits(x - y),
                    Binary::FMul => bits(x * y),
                    Binary::FDiv => bits(x / y),
                    Binary::FMin => bits(if (y < x) | x.is_nan() { y } else { x }),
                    Binary::FMax => bits(if (y > x) | x.is_nan() { y } else { x }),
                    Binary::Pow => bits(libm::pow(x as f64, y as f64) as $float),
                    Binary::Atan2 => bits(libm::atan2(x as f64, y as f64) as $float),
                    Binary::Ldexp => bits($scale(x, b as i32)),
                    Binary::FEqual => mask(x == y),
                    Binary::FLessOrGreater => mask((x < y) | (x > y)),
                    Binary::FLess => mask(x < y),
                    Binary::FLessEqual => mask(x <= y),
                    Binary::Add => a.wrapping_add(b),
                    Binary::Sub => a.wrapping_sub(b),
                    Binary::Mul => a.wrapping_mul(b),
                    Binary::UDiv => a.checked_div(b).unwrap_or(!0),
                    Binary::URem => a.checked_rem(b).unwrap_or(!0),
                    Binary::SDiv | Binary::SRem if b == 0 => !0,
                    Binary::SDiv => i.wrapping_div(j) as $unsigned,
                    Binary::SRem => i.wrapping_rem(j) as $unsigned,
                    Binary::UMin => a.min(b),
                    Binary::UMax => a.max(b),
                    Binary::SMin => i.min(j) as $unsigned,
                    Binary::SMax => i.max(j) as $unsigned,
                    Binary::And => a & b,
                    Binary::AndNot => a & !b,
                    Binary::Or => a | b,
                    Binary::Xor => a ^ b,
                    Binary::ShiftLeft => a.wrapping_shl(b as u32),
                    Binary::UShiftRight => a.wrapping_shr(b as u32),
                    Binary::SShiftRight => i.wrapping_shr(b as u32) as $unsigned,
                    Binary::Equal => mask(a == b),
                    Binary::NotEqual => mask(a != b),
                    Binary::ULess => mask(a < b),
                    Binary::ULessEqual => mask(a <= b),
                    Binary::SLess => mask(i < j),
                    Binary::SLessEqual => mask(i <= j),
                }
            }
        }
    };
}

arithmetic_of_width!(narrow, u32, i32, f32, 0x7fc0_0000, scale_single);
arithmetic_of_width!(wide, u64, i64, f64, 0x7ff8_0000_0000_0000, libm::scalbn);
