//! Arithmetic on halves and on integers of less than a word, which is done in a wider type.

use half::f16;

use super::{Binary, Type, Unary, fused_multiply_add};

const HALF_SIGN: u64 = 0x8000;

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

/// A half as a double, or a small integer as a word.
fn widen(ty: Type, bits: u64, is_signed: bool) -> (Type, u64) {
    match ty {
        Type::F16 => (Type::F64, float(ty, bits).to_bits()),
        Type::I8 | Type::I16 if is_signed => {
            let unused = 32 - ty.bits();
            (Type::I32, u64::from(((bits << unused) as i32 >> unused) as u32))
        }
        Type::I8 | Type::I16 => (Type::I32, bits),
        _ => (ty, bits),
    }
}

/// The reverse of [`widen`].
fn narrow(ty: Type, bits: u64) -> u64 {
    match ty {
        Type::F16 => nearest_half(f64::from_bits(bits)).to_bits().into(),
        _ => truncate(ty, bits),
    }
}

/// `half` may convert a double by way of a single, which rounds twice, so this rounds first.
fn nearest_half(x: f64) -> f16 {
    let exponent = libm::frexp(x).1.max(f16::MIN_EXP) - f16::MANTISSA_DIGITS as i32;
    f16::from_f64(libm::scalbn(libm::scalbn(x, -exponent).round_ties_even(), exponent))
}

/// [`Unary::apply`] where either type is small.
pub fn unary(op: Unary, from: Type, to: Type, a: u64) -> u64 {
    let greatest = truncate(to, u64::MAX);
    match op {
        Unary::Bitcast => truncate(to, a),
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

/// [`Binary::apply`] for a small type.
pub fn binary(op: Binary, ty: Type, a: u64, b: u64) -> u64 {
    use Binary::*;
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

/// [`fused_multiply_add`] for a float of any width.
pub fn fma(ty: Type, operands: [u64; 3]) -> u64 {
    let [(wide, a), (_, b), (_, c)] = operands.map(|bits| widen(ty, bits, false));
    narrow(ty, fused_multiply_add(wide, a, b, c))
}
