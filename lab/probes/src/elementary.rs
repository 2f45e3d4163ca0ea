//! The elementary functions in big numbers, which dashu rounds correctly.

use std::cell::RefCell;

use dashu_float::round::mode::HalfEven;
use dashu_float::{ConstCache, Context, FBig, Repr};
use dashu_int::IBig;
use num_bigint::BigInt;

use crate::Op;
use crate::arithmetic::Real;
use crate::exact::Exact;

/// The precision of a function's value. No claim is finer than 64 bits.
const BITS: usize = 192;
/// The largest logarithm of a power that is computed. It is far outside every format.
const MOST_LOGARITHM: f64 = 2048.0;
/// The binary exponent of the number that stands for any smaller power. That is far within the
/// error that underflow is allowed, so such a result is still judged: it must be about zero.
const VANISHING: i64 = -4096;

thread_local! {
    /// π and log 2, which would cost more than the functions if each call made its own.
    static CONSTANTS: RefCell<ConstCache> = const { RefCell::new(ConstCache::new()) };
}

/// The value of one of [`Op::FUNCTIONS`], unless it has none or that is beyond all use.
pub(crate) fn value(op: Op, a: &Exact, b: &Exact) -> Option<Exact> {
    let (first, second) = (operand(a)?, operand(b)?);
    let context = Context::<HalfEven>::new(BITS);
    let logarithm = match op {
        Op::Exp => a.nearest(),
        Op::Pow if a.sign().is_gt() => rough_logarithm(a)? * b.nearest(),
        _ => 0.0,
    };
    if logarithm.abs() > MOST_LOGARITHM {
        return (logarithm < 0.0).then(|| Exact::from_binary(1.into(), VANISHING));
    }
    CONSTANTS.with_borrow_mut(|constants| {
        let cache = Some(constants);
        let rounded = match op {
            Op::Exp => context.exp(&first, cache),
            Op::Log if a.sign().is_gt() => context.ln(&first, cache),
            Op::Pow if a.sign().is_eq() && b.sign().is_gt() => return Some(a.clone()),
            Op::Pow if a.sign().is_gt() => context.powf(&first, &second, cache),
            Op::Sin => context.sin(&first, cache),
            Op::Cos => context.cos(&first, cache),
            Op::Tan => context.tan(&first, cache),
            Op::Asin => context.asin(&first, cache),
            Op::Acos => context.acos(&first, cache),
            Op::Atan2 if a.sign().is_ne() || b.sign().is_ne() => {
                context.atan2(&first, &second, cache)
            }
            Op::Radians | Op::Degrees => {
                let degree = exact(context.pi(cache).value())?.div(&Exact::from_double(180.0)?)?;
                return if op == Op::Radians { a.mul(&degree) } else { a.div(&degree) };
            }
            _ => return None,
        };
        exact(rounded.ok()?.value())
    })
}

/// The logarithm of a positive number, which may be nearer to 1 than any other double is.
fn rough_logarithm(base: &Exact) -> Option<f64> {
    let above_one = base.sub(&Exact::from_double(1.0)?)?.nearest();
    Some(if above_one.abs() < 0.5 { above_one.ln_1p() } else { base.nearest().ln() })
}

/// An operand for dashu, unless it is outside the doubles, where reducing it could take minutes.
fn operand(value: &Exact) -> Option<Repr<2>> {
    let nearest = value.nearest();
    if nearest.is_infinite() || (nearest == 0.0 && value.sign().is_ne()) {
        return None;
    }
    let (significand, exponent) = value.binary();
    let significand = IBig::from_le_bytes(&significand.to_signed_bytes_le());
    Some(Repr::new(significand, exponent.try_into().ok()?))
}

fn exact(value: FBig<HalfEven>) -> Option<Exact> {
    let value = value.repr();
    let significand = BigInt::from_signed_bytes_le(&value.significand().to_le_bytes());
    let exponent = if value.significand().is_zero() { 0 } else { value.exponent() as i64 };
    value.is_finite().then(|| Exact::from_binary(significand, exponent))
}
