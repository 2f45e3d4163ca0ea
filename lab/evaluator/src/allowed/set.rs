//! The values that a scalar may have, whatever its type.

use super::clamp::Clamping;
use super::float::Float;
use super::format::Format;
use super::patterns::Patterns;
use crate::Allowed;
use crate::ir::Type;

/// The values that a language allows one scalar to have.
#[derive(Clone, Copy, Debug)]
pub struct Set(pub(super) Members);

#[derive(Clone, Copy, Debug)]
pub(super) enum Members {
    Anything,
    Patterns(Patterns),
    /// A float. It stays one when it is cast to an integer, which is how memory holds it.
    Float(Float),
    /// The first two operands of a `clamp`, which wait for the third.
    Clamping(Clamping),
}

impl Set {
    pub(super) const ANYTHING: Self = Self(Members::Anything);

    pub(super) fn of_patterns(patterns: Option<Patterns>) -> Self {
        patterns.map_or(Self::ANYTHING, |patterns| Self(Members::Patterns(patterns)))
    }

    pub(super) fn of_float(float: Option<Float>) -> Self {
        float.map_or(Self::ANYTHING, |float| Self(Members::Float(float)))
    }

    pub(super) fn condition(holds: Option<bool>) -> Self {
        Self(Members::Patterns(Patterns::condition(holds)))
    }

    /// Its bit patterns, if they are few.
    pub(super) fn patterns(&self) -> Option<Patterns> {
        match self.0 {
            Members::Patterns(patterns) => Some(patterns),
            Members::Float(float) => Patterns::of_float(float),
            Members::Anything | Members::Clamping(_) => None,
        }
    }

    /// Its bits as a float, if that is sure to be finite.
    pub(super) fn float(&self, format: Format) -> Option<Float> {
        match self.0 {
            Members::Float(float) if float.format == format => Some(float),
            _ => self.patterns()?.to_float(format),
        }
    }

    /// The same bits, as a `ty`.
    pub(super) fn cast(self, ty: Type) -> Self {
        if ty.is_float() { Self::of_float(self.float(Format::of(ty))) } else { self }
    }

    pub(super) fn either(self, other: Self) -> Self {
        match (self.0, other.0) {
            (Members::Float(float), _) => float.or(other),
            (_, Members::Float(float)) => float.or(self),
            (Members::Patterns(a), Members::Patterns(b)) => {
                Self::of_patterns(Patterns::collect(a.iter().chain(b.iter()).map(Some)))
            }
            _ => Self::ANYTHING,
        }
    }

    pub(super) fn allowed(&self, ty: Type) -> Allowed {
        let only = self.patterns().and_then(|patterns| patterns.only());
        match (only, self.0) {
            (_, Members::Float(Float { format, bounds, .. })) if format.bits() == ty.bits() => {
                Allowed::Between(bounds.low, bounds.high)
            }
            (Some(bits), _) => Allowed::Bits(bits as u32),
            _ => Allowed::Anything,
        }
    }
}

impl Float {
    fn or(self, other: Set) -> Set {
        match other.0 {
            // One is a half and one a single, in the same word of memory.
            Members::Float(float) if float.format != self.format => Set::ANYTHING,
            Members::Patterns(patterns) if patterns.iter().any(|bits| self.is_narrower(bits)) => {
                Set::ANYTHING
            }
            _ => Set::of_float(other.float(self.format).map(|other| self.either(other))),
        }
    }

    fn is_narrower(&self, bits: u64) -> bool {
        u64::BITS - bits.leading_zeros() > self.format.bits()
    }
}
