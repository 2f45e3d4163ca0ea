//! The range of an operation's result. FXC tracks ranges too: it knows that `i < (n & 3)` ends.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::program::Operator;
use super::value::Scalar;
use crate::spirv::between;

/// The least and the greatest value.
pub(super) type Range = (f64, f64);

pub(super) const ANY: Range = (f64::NEG_INFINITY, f64::INFINITY);
const EITHER: Range = (0.0, 1.0);
const WRAP: f64 = 4_294_967_296.0;
const UNSIGNED: Range = (0.0, WRAP - 1.0);
const SIGNED: Range = (-WRAP / 2.0, WRAP / 2.0 - 1.0);

/// What an operation on scalars comes to.
pub(super) enum Folded {
    Range(Range),
    /// It gives this operand unchanged, as `x + 0` does.
    Operand(usize),
}

/// Folds one component of an operation. Gives `None` for one that is not done by component.
pub(super) fn fold(operator: Operator, operands: [Scalar; 3]) -> Option<Folded> {
    let [a, b, c] = operands.map(|scalar| (scalar.low, scalar.high));
    let range = match operator {
        Operator::Core(opcode) => {
            if let Some(operand) = identity(opcode, a, b) {
                return Some(Folded::Operand(operand));
            }
            integer(opcode, a, b, c)
                .or_else(|| logical(opcode, a, b, c))
                .or_else(|| float(opcode, a, b).map(single))?
        }
        Operator::Glsl(function) => built_in(function, a, b, c)?,
        Operator::Reinterpret { to_float: true } => {
            exactly([a], |[bits]| f32::from_bits(bits as i64 as u32).into())
        }
        Operator::Reinterpret { to_float: false } => {
            exactly([a], |[number]| (number as f32).to_bits().into())
        }
    };
    let is_sound = range.0 <= range.1 && range.0 < f64::INFINITY && range.1 > f64::NEG_INFINITY;
    Some(Folded::Range(if is_sound { range } else { ANY }))
}

/// The result of an operation on a value and itself, if that is always the same.
pub(super) fn of_equals(operator: Operator) -> Option<f64> {
    let Operator::Core(opcode) = operator else { return None };
    match opcode {
        Op::ISub | Op::BitwiseXor | Op::INotEqual | Op::LogicalNotEqual => Some(0.0),
        Op::ULessThan | Op::SLessThan | Op::UGreaterThan | Op::SGreaterThan => Some(0.0),
        Op::ULessThanEqual | Op::SLessThanEqual | Op::IEqual | Op::LogicalEqual => Some(1.0),
        Op::UGreaterThanEqual | Op::SGreaterThanEqual => Some(1.0),
        _ => None,
    }
}

/// Whether one operand with no bounds is enough to leave the result unknown.
pub(super) fn spreads_range(operator: Operator) -> bool {
    matches!(operator, Operator::Core(opcode) if between(opcode, Op::IAdd, Op::FDiv)
        || between(opcode, Op::VectorTimesScalar, Op::Dot)
        || between(opcode, Op::IEqual, Op::FUnordGreaterThanEqual))
}

fn identity(opcode: Op, a: Range, b: Range) -> Option<usize> {
    let (neutral, commutes) = match opcode {
        Op::Select => return number(a).map(|chosen| if chosen == 0.0 { 2 } else { 1 }),
        Op::IAdd | Op::FAdd | Op::BitwiseOr | Op::BitwiseXor | Op::LogicalOr => (0.0, true),
        Op::IMul | Op::FMul | Op::VectorTimesScalar | Op::LogicalAnd => (1.0, true),
        Op::ISub | Op::FSub | Op::ShiftLeftLogical | Op::ShiftRightLogical => (0.0, false),
        Op::UDiv | Op::SDiv | Op::FDiv => (1.0, false),
        _ => return None,
    };
    let is_neutral = |range| number(range) == Some(neutral);
    is_neutral(b).then_some(0).or((commutes && is_neutral(a)).then_some(1))
}

fn number((low, high): Range) -> Option<f64> {
    (low == high).then_some(low)
}

fn exactly<const N: usize>(operands: [Range; N], compute: impl Fn([f64; N]) -> f64) -> Range {
    if operands.iter().any(|range| number(*range).is_none()) {
        return ANY;
    }
    let result = compute(operands.map(|range| range.0));
    (result, result)
}

fn single((low, high): Range) -> Range {
    ((low as f32).into(), (high as f32).into())
}

/// An integer's range, read as one of the type whose range is `whole`.
fn within((low, high): Range, whole: Range) -> Range {
    let span = whole.1 - whole.0 + 1.0;
    let shift = ((low - whole.0) / span).floor() * span;
    if high - shift <= whole.1 { (low - shift, high - shift) } else { whole }
}

/// Whichever reading of an integer is the narrower, for operations that have no signedness.
fn narrow(range: Range) -> Range {
    let signed = within(range, SIGNED);
    if signed == SIGNED { within(range, UNSIGNED) } else { signed }
}

fn product(a: Range, b: Range) -> Range {
    let times = |x: f64, y: f64| if x == 0.0 || y == 0.0 { 0.0 } else { x * y };
    let corners = [times(a.0, b.0), times(a.0, b.1), times(a.1, b.0), times(a.1, b.1)];
    corners.into_iter().fold((ANY.1, ANY.0), |(low, high), x| (low.min(x), high.max(x)))
}

fn integer(opcode: Op, a: Range, b: Range, c: Range) -> Option<Range> {
    let unsigned = || (within(a, UNSIGNED), within(b, UNSIGNED));
    let bits = |compute: fn(u32, u32) -> u32| {
        exactly([a, b], |[a, b]| compute(a as i64 as u32, b as i64 as u32).into())
    };
    let is_constant = number(a).and(number(b)).is_some();
    let scale = || number(b).map(|count| f64::from(1_u32 << (count as i64 & 31)));
    Some(narrow(match opcode {
        Op::IAdd => (narrow(a).0 + narrow(b).0, narrow(a).1 + narrow(b).1),
        Op::ISub => (narrow(a).0 - narrow(b).1, narrow(a).1 - narrow(b).0),
        Op::SNegate => (-narrow(a).1, -narrow(a).0),
        Op::Not => (-1.0 - narrow(a).1, -1.0 - narrow(a).0),
        Op::IMul if is_constant => bits(u32::wrapping_mul),
        Op::IMul => product(narrow(a), narrow(b)),
        Op::UDiv => {
            let (a, b) = unsigned();
            ((a.0 / b.1.max(1.0)).floor(), (a.1 / b.0.max(1.0)).floor())
        }
        Op::SDiv => match (within(a, SIGNED), number(within(b, SIGNED))) {
            (a, Some(b)) if b > 0.0 || (is_constant && b < 0.0) => {
                ((a.0 / b).trunc(), (a.1 / b).trunc())
            }
            _ => ANY,
        },
        Op::UMod if is_constant => bits(|a, b| a.checked_rem(b).unwrap_or(0)),
        Op::UMod => (0.0, (unsigned().1.1 - 1.0).max(0.0)),
        Op::SRem | Op::SMod => exactly([within(a, SIGNED), within(b, SIGNED)], |[a, b]| a % b),
        Op::BitwiseAnd if is_constant => bits(|a, b| a & b),
        Op::BitwiseAnd => (0.0, unsigned().0.1.min(unsigned().1.1)),
        Op::BitwiseOr | Op::BitwiseXor if !is_constant => {
            let most = unsigned().0.1.max(unsigned().1.1) as u64;
            (0.0, ((most + 1).next_power_of_two() - 1) as f64)
        }
        Op::BitwiseOr => bits(|a, b| a | b),
        Op::BitwiseXor => bits(|a, b| a ^ b),
        Op::ShiftLeftLogical if is_constant => bits(u32::wrapping_shl),
        Op::ShiftLeftLogical => scale().map_or(ANY, |by| product(narrow(a), (by, by))),
        Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
            let a = within(a, if opcode == Op::ShiftRightLogical { UNSIGNED } else { SIGNED });
            scale().map_or(ANY, |by| ((a.0 / by).floor(), (a.1 / by).floor()))
        }
        Op::BitFieldUExtract | Op::BitFieldSExtract => {
            let Some((offset, count)) = number(b).zip(number(c)) else { return Some(ANY) };
            let (a, span) = (unsigned().0, count.exp2());
            let least = if opcode == Op::BitFieldUExtract { 0.0 } else { -(span / 2.0).floor() };
            let shifted = ((a.0 / offset.exp2()).floor(), (a.1 / offset.exp2()).floor());
            within(shifted, (least, least + span - 1.0))
        }
        Op::BitReverse => exactly([a], |[a]| (a as i64 as u32).reverse_bits().into()),
        Op::BitCount if number(a).is_none() => (0.0, 32.0),
        Op::BitCount => exactly([a], |[a]| (a as i64 as u32).count_ones().into()),
        Op::ConvertFToS | Op::ConvertFToU => {
            let (least, most) = if opcode == Op::ConvertFToS { SIGNED } else { UNSIGNED };
            let whole = (a.0.trunc().clamp(least, most), a.1.trunc().clamp(least, most));
            // naga's clamp to the range of the type tells FXC nothing.
            if whole.1 - whole.0 < WRAP / 4.0 { whole } else { ANY }
        }
        _ => return None,
    }))
}

fn less(a: Range, b: Range) -> Range {
    (f64::from(a.1 < b.0), f64::from(a.0 < b.1))
}

fn not((low, high): Range) -> Range {
    (1.0 - high.min(1.0), 1.0 - low.max(0.0))
}

fn equal(a: Range, b: Range) -> Range {
    (f64::from(number(a).is_some() && a == b), f64::from(a.0 <= b.1 && b.0 <= a.1))
}

fn logical(opcode: Op, a: Range, b: Range, c: Range) -> Option<Range> {
    let (a, b) = match opcode {
        Op::ULessThan | Op::ULessThanEqual | Op::UGreaterThan | Op::UGreaterThanEqual => {
            (within(a, UNSIGNED), within(b, UNSIGNED))
        }
        Op::SLessThan | Op::SLessThanEqual | Op::SGreaterThan | Op::SGreaterThanEqual => {
            (within(a, SIGNED), within(b, SIGNED))
        }
        Op::IEqual | Op::INotEqual => (within(a, SIGNED), within(b, SIGNED)),
        _ => (a, b),
    };
    Some(match opcode {
        Op::ULessThan | Op::SLessThan | Op::FOrdLessThan => less(a, b),
        Op::UGreaterThan | Op::SGreaterThan | Op::FOrdGreaterThan => less(b, a),
        Op::ULessThanEqual | Op::SLessThanEqual | Op::FOrdLessThanEqual => not(less(b, a)),
        Op::UGreaterThanEqual | Op::SGreaterThanEqual | Op::FOrdGreaterThanEqual => not(less(a, b)),
        Op::IEqual | Op::FOrdEqual | Op::LogicalEqual => equal(a, b),
        Op::INotEqual | Op::FOrdNotEqual | Op::FUnordNotEqual | Op::LogicalNotEqual => {
            not(equal(a, b))
        }
        Op::LogicalNot => not(a),
        Op::LogicalAnd => (0.0, a.1.min(b.1).min(1.0)),
        Op::LogicalOr => (a.0.max(b.0).max(0.0), 1.0),
        Op::IsNan | Op::IsInf => number(a).map_or(EITHER, |_| (0.0, 0.0)),
        Op::Select => (b.0.min(c.0), b.1.max(c.1)),
        _ => return None,
    })
}

fn float(opcode: Op, a: Range, b: Range) -> Option<Range> {
    Some(match opcode {
        Op::FAdd => (a.0 + b.0, a.1 + b.1),
        Op::FSub => (a.0 - b.1, a.1 - b.0),
        Op::FNegate => (-a.1, -a.0),
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => product(a, b),
        Op::FDiv => match number(b) {
            Some(b) if b > 0.0 => (a.0 / b, a.1 / b),
            _ => exactly([a, b], |[a, b]| a / b),
        },
        Op::FRem => exactly([a, b], |[a, b]| a % b),
        Op::FMod => exactly([a, b], |[a, b]| a - b * (a / b).floor()),
        Op::ConvertSToF => within(a, SIGNED),
        Op::ConvertUToF => within(a, UNSIGNED),
        _ => return None,
    })
}

fn built_in(function: Glsl, a: Range, b: Range, c: Range) -> Option<Range> {
    let (a, b, c) = match function {
        Glsl::UMin | Glsl::UMax | Glsl::UClamp => [a, b, c].map(|x| within(x, UNSIGNED)).into(),
        Glsl::SMin | Glsl::SMax | Glsl::SClamp | Glsl::SAbs | Glsl::SSign => {
            [a, b, c].map(|x| within(x, SIGNED)).into()
        }
        _ => (a, b, c),
    };
    let min = |a: Range, b: Range| (a.0.min(b.0), a.1.min(b.1));
    let max = |a: Range, b: Range| (a.0.max(b.0), a.1.max(b.1));
    let rising = |compute: fn(f64) -> f64| single((compute(a.0), compute(a.1)));
    let bounded = |compute: fn(f64) -> f64, range| number(a).map_or(range, |_| rising(compute));
    Some(match function {
        Glsl::UMin | Glsl::SMin | Glsl::FMin | Glsl::NMin => min(a, b),
        Glsl::UMax | Glsl::SMax | Glsl::FMax | Glsl::NMax => max(a, b),
        Glsl::UClamp | Glsl::SClamp | Glsl::FClamp | Glsl::NClamp => min(max(a, b), c),
        Glsl::FAbs | Glsl::SAbs => (a.0.max(-a.1).max(0.0), a.1.max(-a.0)),
        Glsl::FSign | Glsl::SSign => rising(|x| f64::from(x > 0.0) - f64::from(x < 0.0)),
        Glsl::Floor => rising(f64::floor),
        Glsl::Ceil => rising(f64::ceil),
        Glsl::Trunc => rising(f64::trunc),
        Glsl::Round | Glsl::RoundEven => rising(f64::round_ties_even),
        Glsl::Radians => rising(f64::to_radians),
        Glsl::Degrees => rising(f64::to_degrees),
        Glsl::Exp => rising(f64::exp),
        Glsl::Exp2 => rising(f64::exp2),
        Glsl::Sqrt => rising(|x| x.max(0.0).sqrt()),
        Glsl::Log => bounded(f64::ln, ANY),
        Glsl::Log2 => bounded(f64::log2, ANY),
        Glsl::Tan => bounded(f64::tan, ANY),
        Glsl::Sin => bounded(f64::sin, (-1.0, 1.0)),
        Glsl::Cos => bounded(f64::cos, (-1.0, 1.0)),
        Glsl::Fract => bounded(|x| x - x.floor(), (0.0, 1.0_f32.next_down().into())),
        Glsl::FindUMsb => exactly([a], |[a]| 31.0 - f64::from((a as i64 as u32).leading_zeros())),
        Glsl::FindILsb => exactly([a], |[a]| match a as i64 as u32 {
            0 => -1.0,
            bits => bits.trailing_zeros().into(),
        }),
        Glsl::Step => not(less(b, a)),
        Glsl::Pow => single(exactly([a, b], |[a, b]| a.powf(b))),
        Glsl::Fma => single((product(a, b).0 + c.0, product(a, b).1 + c.1)),
        Glsl::FMix => single(exactly([a, b, c], |[a, b, c]| a + (b - a) * c)),
        _ => return None,
    })
}
