//! The values that a shading language allows each scalar to have. See `docs/allowances.md`.
//!
//! This file says which rule an operation takes. A rule gives `None` where the result may be
//! anything.

mod built_ins;
mod clamp;
mod expression;
mod float;
mod format;
mod integers;
mod interval;
mod patterns;
mod set;

use fp64_lab_kernel::Language;

use self::clamp::Clamping;
use self::float::Float;
use self::format::Format;
use self::integers::Integer;
use self::interval::Interval;
use self::patterns::Patterns;
use self::set::{Members, Set};
use crate::ir::{Binary, Type, Unary};
use crate::lockstep::plain::Plain;
use crate::{Allowed, Domain};

/// The [`Domain`] whose scalars are the sets of values that a language allows.
#[derive(Clone, Copy, Debug)]
pub struct Allowances {
    language: Language,
}

impl Allowances {
    /// The allowances of a language.
    pub fn new(language: Language) -> Self {
        Self { language }
    }

    fn is_glsl(self) -> bool {
        self.language == Language::Glsl
    }

    /// A function from a float to a float of the same type.
    fn float_unary(self, op: Unary, x: Float, within: &str) -> Option<Float> {
        match op {
            Unary::FNegate => Some(x.negated()),
            Unary::FAbs if matches!(within, "Length" | "Distance" | "Normalize") => {
                x.times(x)?.sqrt()
            }
            Unary::FAbs => x.abs(),
            Unary::Floor => x.to_whole(f64::floor),
            Unary::Ceil => x.to_whole(f64::ceil),
            Unary::Trunc => x.to_whole(f64::trunc),
            Unary::Round if self.is_glsl() && !within.is_empty() => x.to_nearest(),
            // WGSL's packing functions take a tie upwards, and its `round` takes one to even.
            Unary::Round if within.starts_with("Pack") => {
                x.plus(x.constant(0.5)?)?.to_whole(f64::floor)
            }
            Unary::Round => x.to_whole(f64::round_ties_even),
            Unary::Sqrt => x.sqrt(),
            Unary::InverseSqrt => x.inverse_sqrt(),
            Unary::Transcendental(function) => x.transcendental(function),
            Unary::Fraction => x.fraction(),
            Unary::FlushSubnormal => Some(x),
            _ => None,
        }
    }

    /// A function from two floats to a float.
    fn float_binary(self, op: Binary, [x, y]: [Float; 2], within: &str) -> Option<Float> {
        let result = match (op, within) {
            (Binary::FAdd, _) => x.plus(y),
            (Binary::FSub, "Fract") => x.fractional_part(y, 0.0),
            (Binary::FSub, "Modf" | "ModfStruct") => x.fractional_part(y, -1.0),
            (Binary::FSub, _) => x.minus(y),
            // The formula's constant may be rounded either way.
            (Binary::FMul, "Radians") => x.times(x.constant(1.0_f64.to_radians())?),
            (Binary::FMul, "Degrees") => x.times(x.constant(1.0_f64.to_degrees())?),
            (Binary::FMul, _) => x.times(y),
            (Binary::FDiv, "SmoothStep") if self.is_glsl() && y.bounds.low <= 0.0 => None,
            (Binary::FDiv, _) if within.starts_with("Unpack") && !self.is_glsl() => {
                let near = Float::within_ulps(x.format, x.bounds.over(y.bounds), 3.0)?;
                Float::rounded(x.format, near.bounds.part(f64::MIN, 1.0)?)
            }
            (Binary::FDiv, _) => x.over(y),
            (Binary::FMin, _) => x.min(y),
            (Binary::FMax, _) => x.max(y),
            (Binary::Pow, _) => x.pow(y),
            (Binary::Atan2, _) => x.atan2(y),
            _ => None,
        };
        // These have no stated accuracy, so they are checked only where no order of work rounds.
        let must_be_exact = matches!(within, "Determinant" | "MatrixInverse");
        result.filter(|result| !must_be_exact || result.expression.error == 0.0)
    }

    /// A function of two scalars, the first of which is a float.
    fn binary_of_float(self, op: Binary, format: Format, [a, b]: [Set; 2], within: &str) -> Set {
        let floats = || Some([a.float(format)?, b.float(format)?]);
        match (op, within, a.0) {
            // SPIR-V flushes a subnormal half here. WGSL only allows that, as it does for any half.
            (Binary::FLess, "QuantizeToF16", _) => Set::condition(Some(false)),
            _ if op.is_comparison() => Set::condition(floats().and_then(|[x, y]| x.compare(op, y))),
            (Binary::FMax, "FClamp" | "NClamp", _) => {
                let clamping = floats().and_then(|[x, low]| Clamping::new(x, low));
                clamping.map_or(Set::ANYTHING, |clamping| Set(Members::Clamping(clamping)))
            }
            (Binary::FMin, _, Members::Clamping(clamping)) => {
                Set::of_float(b.float(format).and_then(|high| clamping.finish(high, self.language)))
            }
            (Binary::Ldexp, ..) => {
                let scaled =
                    |power| Set::of_float(a.float(format).and_then(|x| x.ldexp(power as i32)));
                let all =
                    b.patterns().and_then(|powers| powers.iter().map(scaled).reduce(Set::either));
                all.unwrap_or(Set::ANYTHING)
            }
            _ => Set::of_float(floats().and_then(|x| self.float_binary(op, x, within))),
        }
    }
}

impl Domain for Allowances {
    type Scalar = Set;

    fn exactly(&self, ty: Type, bits: u64) -> Set {
        Set::of_patterns(Some(Patterns::one(bits))).cast(ty)
    }

    fn anything(&self, ty: Type) -> Set {
        if ty == Type::Bool { Set::condition(None) } else { Set::ANYTHING }
    }

    fn near(&self, ty: Type, bits: u64, tolerance: f64) -> Set {
        let format = Format::of(ty);
        Set::of_float(Float::near(format, Interval::point(format.decode(bits)), tolerance))
    }

    fn either(&self, _: Type, a: Set, b: Set) -> Set {
        a.either(b)
    }

    fn known(&self, _: Type, a: Set) -> Option<u64> {
        a.patterns()?.only()
    }

    fn bounds(&self, ty: Type, a: Set) -> Option<[f64; 2]> {
        a.float(Format::of(ty)).map(|x| [x.bounds.low, x.bounds.high])
    }

    fn allowed(&self, ty: Type, a: Set) -> Allowed {
        a.allowed(ty)
    }

    fn unary(&self, op: Unary, [from, to]: [Type; 2], a: Set, within: Option<&str>) -> Set {
        let float = || a.float(Format::of(from));
        let convert =
            |x: Option<Float>, to| Set::of_float(x.and_then(|x| Float::rounded(to, x.bounds)));
        let integer = |ty: Type| Integer {
            bits: ty.bits(),
            is_signed: matches!(op, Unary::SToF | Unary::FToS),
        };
        match op {
            Unary::Bitcast => a.cast(to),
            Unary::FToF => convert(float(), Format::of(to)),
            Unary::PackHalf => convert(float(), Format::Half),
            Unary::UnpackHalf => convert(a.float(Format::Half), Format::of(to)),
            Unary::UToF | Unary::SToF => {
                Set::of_float(integer(from).to_float(a.patterns(), Format::of(to)))
            }
            Unary::FToU | Unary::FToS => {
                Set::of_patterns(float().and_then(|x| integer(to).of_float(x, self.language)))
            }
            Unary::IsNan | Unary::IsInf => Set::condition(float().map(|_| false)),
            Unary::Exponent => Set::of_patterns(
                float()
                    .and_then(Float::exponents)
                    .and_then(|[low, high]| Patterns::range(low.into(), high.into(), to.bits())),
            ),
            _ if from.is_float() => {
                Set::of_float(float().and_then(|x| self.float_unary(op, x, within.unwrap_or(""))))
            }
            _ => Set::of_patterns(a.patterns().and_then(|all| {
                Patterns::collect(
                    all.iter().map(|bits| Some(Plain.unary(op, [from, to], bits, None))),
                )
            })),
        }
    }

    fn binary(&self, op: Binary, ty: Type, [a, b]: [Set; 2], within: Option<&str>) -> Set {
        match (op, within) {
            _ if ty.is_float() => {
                self.binary_of_float(op, Format::of(ty), [a, b], within.unwrap_or(""))
            }
            // This only gives a zero its sign, which no language keeps.
            (Binary::Or, Some("Modf" | "ModfStruct")) => a,
            _ => Set::of_patterns(integers::binary(
                op,
                ty,
                [a.patterns(), b.patterns()],
                self.language,
            )),
        }
    }

    fn fma(&self, ty: Type, operands: [Set; 3]) -> Set {
        let [a, b, c] = operands.map(|x| x.float(Format::of(ty)));
        Set::of_float(a.and_then(|a| a.times(b?)?.plus(c?)))
    }
}
