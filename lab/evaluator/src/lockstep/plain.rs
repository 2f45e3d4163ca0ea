//! The domain of plain bits, in which compilers' output runs.

use half::f16;

use crate::ir::{Binary, Type, Unary, fused_multiply_add};
use crate::{Allowed, Domain};

/// What stands for an undefined value. It is not zero, so that a missing initialisation shows.
const PATTERN: u64 = 0x5bad_5bad_5bad_5bad;
const HALF_SIGN: u64 = 0x8000;

/// IEEE arithmetic on bits. Where a language leaves a choice, it takes the first.
pub struct Plain;

/// The low bits that a type has.
pub fn truncate(ty: Type, bits: u64) -> u64 {
    bits & u64::MAX >> (64 - ty.bits())
}

/// The number that a float's bits stand for.
pub fn float(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F16 => f16::from_bits(bits as u16).into(),
        Type::F64 => f64::from_bits(bits),
        _ => f32::from_bits(bits as u32).into(),
    }
}

/// A scalar as the type in which its arithmetic is done: a half as a double, a small integer as a word.
fn widen(ty: Type, bits: u64, is_signed: bool) -> (Type, u64) {
    let unused = 32_u32.saturating_sub(ty.bits());
    match ty {
        Type::F16 => (Type::F64, float(ty, bits).to_bits()),
        Type::I8 | Type::I16 if is_signed => {
            (Type::I32, ((bits << unused) as i32 >> unused) as u32 as u64)
        }
        Type::I8 | Type::I16 => (Type::I32, bits),
        _ => (ty, bits),
    }
}

/// The reverse of [`widen`].
fn narrow(ty: Type, bits: u64) -> u64 {
    match ty {
        Type::F16 => f16::from_f64(f64::from_bits(bits)).to_bits().into(),
        _ => truncate(ty, bits),
    }
}

impl Domain for Plain {
    type Scalar = u64;

    fn exactly(&self, _: Type, bits: u64) -> u64 {
        bits
    }

    fn anything(&self, ty: Type) -> u64 {
        if ty == Type::Bool { u32::MAX.into() } else { truncate(ty, PATTERN) }
    }

    fn near(&self, _: Type, bits: u64, _: f64) -> u64 {
        bits
    }

    fn either(&self, _: Type, a: u64, _: u64) -> u64 {
        a
    }

    fn known(&self, _: Type, a: u64) -> Option<u64> {
        Some(a)
    }

    fn bounds(&self, ty: Type, a: u64) -> Option<[f64; 2]> {
        Some([float(ty, a); 2]).filter(|[x, _]| x.is_finite())
    }

    fn allowed(&self, _: Type, a: u64) -> Allowed {
        Allowed::Bits(a as u32)
    }

    fn unary(&self, op: Unary, [from, to]: [Type; 2], a: u64, _: Option<&str>) -> u64 {
        let greatest = truncate(to, u64::MAX);
        match op {
            Unary::Bitcast => truncate(to, a),
            _ if from.bits() >= 32 && to.bits() >= 32 => op.apply(from, to, a),
            Unary::FNegate => a ^ HALF_SIGN,
            Unary::FAbs => a & !HALF_SIGN,
            Unary::ReverseBits => a.reverse_bits() >> (64 - from.bits()),
            Unary::FToU => (float(from, a) as u64).min(greatest),
            Unary::FToS => {
                let greatest = (greatest >> 1) as i64;
                truncate(to, (float(from, a) as i64).clamp(-greatest - 1, greatest) as u64)
            }
            _ => {
                let (from, a) = widen(from, a, matches!(op, Unary::SToS | Unary::SToF));
                narrow(to, op.apply(from, widen(to, 0, false).0, a))
            }
        }
    }

    fn binary(&self, op: Binary, ty: Type, [a, b]: [u64; 2], _: Option<&str>) -> u64 {
        use Binary::*;
        if ty.bits() >= 32 {
            return op.apply(ty, a, b);
        }
        let is_signed = matches!(op, SDiv | SRem | SMin | SMax | SShiftRight | SLess | SLessEqual);
        let (wide, a) = widen(ty, a, is_signed);
        let b = match op {
            Ldexp => b,
            _ if op.is_shift() => b % u64::from(ty.bits()),
            _ => widen(ty, b, is_signed).1,
        };
        let result = op.apply(wide, a, b);
        if op.is_comparison() { result } else { narrow(ty, result) }
    }

    fn fma(&self, ty: Type, operands: [u64; 3]) -> u64 {
        let [(wide, a), (_, b), (_, c)] = operands.map(|bits| widen(ty, bits, false));
        narrow(ty, fused_multiply_add(wide, a, b, c))
    }
}
