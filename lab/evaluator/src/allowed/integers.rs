//! Functions of integers and conditions, and conversions between integers and floats. `None` stands
//! for any value.

use fp64_lab_kernel::Language;

use super::float::Float;
use super::format::Format;
use super::interval::Interval;
use super::patterns::Patterns;
use crate::Domain;
use crate::ir::{Binary, Type};
use crate::lockstep::plain::Plain;

/// An integer type, with the sign that a conversion gives it.
#[derive(Clone, Copy)]
pub(super) struct Integer {
    pub bits: u32,
    pub is_signed: bool,
}

impl Integer {
    fn limits(self) -> [i128; 2] {
        let count = 1 << self.bits;
        if self.is_signed { [-count / 2, count / 2 - 1] } else { [0, count - 1] }
    }

    fn value(self, bits: u64) -> i128 {
        let unused = 64 - self.bits;
        if self.is_signed { ((bits << unused) as i64 >> unused).into() } else { bits.into() }
    }

    /// A conversion to a float, which may round either way.
    pub fn to_float(self, patterns: Option<Patterns>, format: Format) -> Option<Float> {
        let exact = match patterns {
            Some(all) => all.iter().map(|bits| real(self.value(bits))).reduce(Interval::hull)?,
            None => self.limits().map(real).into_iter().reduce(Interval::hull)?,
        };
        Float::rounded(format, exact)?.to_whole(f64::trunc)
    }

    /// A conversion from a float. WGSL clamps to the integers that the float's format can hold.
    pub fn of_float(self, float: Float, language: Language) -> Option<Patterns> {
        let [least, greatest] = self.limits().map(real);
        let (least, greatest) = (least.low, float.format.down(greatest.low));
        let whole = float.bounds.map(f64::trunc);
        let is_negative_unsigned = !self.is_signed && float.bounds.low < 0.0;
        if language == Language::Glsl && (is_negative_unsigned || !whole.is_within(least, greatest))
        {
            return None;
        }
        let clamped = whole.map(|x| x.clamp(least, greatest));
        Patterns::range(clamped.low as i128, clamped.high as i128, self.bits)
    }
}

fn real(integer: i128) -> Interval {
    let rounded = integer as f64;
    Interval::around(rounded, (integer - rounded as i128) as f64)
}

/// A function of two integers or conditions.
pub(super) fn binary(
    op: Binary,
    ty: Type,
    operands: [Option<Patterns>; 2],
    language: Language,
) -> Option<Patterns> {
    let [Some(a), Some(b)] = operands else {
        let absorbed = absorbed(op, ty, operands.map(|x| x?.only())).map(Patterns::one);
        return absorbed.or(op.is_comparison().then(|| Patterns::condition(None)));
    };
    Patterns::collect(a.iter().flat_map(|a| b.iter().map(move |b| apply(op, ty, a, b, language))))
}

/// The result, where one operand decides it alone.
fn absorbed(op: Binary, ty: Type, [a, b]: [Option<u64>; 2]) -> Option<u64> {
    let ones = u64::MAX >> (64 - ty.bits());
    let has = |bits| a == Some(bits) || b == Some(bits);
    match op {
        Binary::And | Binary::Mul | Binary::UMin if has(0) => Some(0),
        Binary::Or | Binary::UMax if has(ones) => Some(ones),
        Binary::AndNot if a == Some(0) || b == Some(ones) => Some(0),
        _ => None,
    }
}

fn apply(op: Binary, ty: Type, a: u64, b: u64, language: Language) -> Option<u64> {
    use Binary::{SDiv, SRem, UDiv, URem};
    let signed = Integer { bits: ty.bits(), is_signed: true };
    match (language, op) {
        (Language::Wgsl, UDiv | SDiv) if b == 0 => Some(a),
        (Language::Wgsl, URem | SRem) if b == 0 => Some(0),
        (Language::Glsl, UDiv | SDiv | URem | SRem) if b == 0 => None,
        (Language::Glsl, SRem) if signed.value(a) < 0 || signed.value(b) < 0 => None,
        (Language::Glsl, SDiv) if [a, b].map(|x| signed.value(x)) == [signed.limits()[0], -1] => {
            None
        }
        (Language::Glsl, _) if op.is_shift() && b >= ty.bits().into() => None,
        _ => Some(Plain.binary(op, ty, [a, b], None)),
    }
}
