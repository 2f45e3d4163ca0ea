//! The three binary formats of floats.

use half::f16;

use super::interval::Interval;
use crate::ir::Type;

/// A format of IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Half,
    Single,
    Double,
}

impl Format {
    /// The format of a float type.
    pub fn of(ty: Type) -> Self {
        match ty {
            Type::F16 => Self::Half,
            Type::F64 => Self::Double,
            _ => Self::Single,
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Half => 16,
            Self::Single => 32,
            Self::Double => 64,
        }
    }

    /// The bits of the significand, with the one that is not stored.
    pub fn precision(self) -> i32 {
        match self {
            Self::Half => 11,
            Self::Single => 24,
            Self::Double => 53,
        }
    }

    pub fn bias(self) -> i32 {
        match self {
            Self::Half => 15,
            Self::Single => 127,
            Self::Double => 1023,
        }
    }

    pub fn max(self) -> f64 {
        match self {
            Self::Half => f16::MAX.to_f64_const(),
            Self::Single => f32::MAX.into(),
            Self::Double => f64::MAX,
        }
    }

    pub fn min_normal(self) -> f64 {
        power_of_two(1 - self.bias())
    }

    /// The greatest relative error of one rounding, which may go in either direction.
    pub fn epsilon(self) -> f64 {
        power_of_two(1 - self.precision())
    }

    /// The format in whose ULP the built-ins are bounded. No language promises more of a double's
    /// built-ins than of a single's.
    pub fn of_built_ins(self) -> Self {
        if self == Self::Double { Self::Single } else { self }
    }

    /// The exponent of the gap between floats just above the magnitude of `x`.
    pub fn ulp_exponent(self, x: f64) -> i32 {
        exponent(x).max(1 - self.bias()) + 1 - self.precision()
    }

    pub fn ulp(self, x: f64) -> f64 {
        power_of_two(self.ulp_exponent(x))
    }

    /// The greatest float that is at most `x`, were there no overflow.
    pub fn down(self, x: f64) -> f64 {
        if self == Self::Double {
            return x;
        }
        let ulp = self.ulp(x);
        (x / ulp).floor() * ulp
    }

    /// The least float that is at least `x`, were there no overflow.
    pub fn up(self, x: f64) -> f64 {
        -self.down(-x)
    }

    /// The floats that are within `error` of `exact` or are a rounding of it, with zero if one of
    /// them is subnormal. There are none if one may overflow.
    pub fn floats_near(self, exact: Interval, error: f64) -> Option<Interval> {
        let wide = exact.widened(error);
        if !wide.is_within(-self.max(), self.max()) {
            return None;
        }
        let low = self.up(wide.low).min(self.down(exact.low));
        let floats = Interval::new(low, self.down(wide.high).max(self.up(exact.high)));
        Some(if floats.least() < self.min_normal() { floats.hull(Interval::ZERO) } else { floats })
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Half => f16::from_bits(bits as u16).to_f64(),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    pub fn encode(self, x: f64) -> u64 {
        match self {
            Self::Half => f16::from_f64(x).to_bits().into(),
            Self::Single => (x as f32).to_bits().into(),
            Self::Double => x.to_bits(),
        }
    }
}

/// Two to a power. It is zero or infinite where a double cannot hold it.
pub(super) fn power_of_two(exponent: i32) -> f64 {
    match exponent {
        -1022..=1023 => f64::from_bits(((exponent + 1023) as u64) << 52),
        _ => libm::scalbn(1.0, exponent),
    }
}

/// The exponent of the highest bit of a normal double.
pub(super) fn exponent(x: f64) -> i32 {
    (x.to_bits() >> 52 & 0x7ff) as i32 - 1023
}

/// The exponent of the lowest one bit of a normal double.
pub(super) fn lowest_bit(x: f64) -> i32 {
    exponent(x) - 52 + (x.to_bits() | 1 << 52).trailing_zeros() as i32
}
