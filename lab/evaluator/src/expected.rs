//! What a shading language allows a runner to give.

use half::f16;

/// What the language allows of one scalar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Allowed {
    /// Any bits.
    Anything,
    /// Only these bits.
    Bits(u32),
    /// Any float from the first to the second. A zero may have either sign.
    Between(f64, f64),
}

/// What the language allows of one word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    /// It is one scalar, or half of a 64-bit one.
    Word(Allowed),
    /// It is two scalars of 16 bits, the low one first.
    Halves([Allowed; 2]),
}

/// Why the language gives an input no meaning that can be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Undefined {
    /// An index is outside its array, vector or matrix.
    #[error("an index is out of bounds")]
    OutOfBounds,
    /// Two invocations use one word with no barrier between them, and one of them writes it.
    #[error("invocations race")]
    Race,
    /// Only some invocations reach a barrier.
    #[error("a barrier is not reached by every invocation")]
    Divergence,
    /// A loop's end or an index depends on a value that the language leaves open.
    #[error("a loop or an index depends on an inexact value")]
    Indeterminate,
    /// It runs for too long.
    #[error("a loop runs for too long")]
    Endless,
}

impl Allowed {
    fn admits(self, bits: u32, float: f64) -> bool {
        match self {
            Self::Anything => true,
            Self::Bits(only) => bits == only,
            Self::Between(low, high) => (low..=high).contains(&float),
        }
    }

    /// Whether a runner may give these bits for a scalar of 32.
    pub fn admits_word(self, bits: u32) -> bool {
        self.admits(bits, f32::from_bits(bits).into())
    }

    /// Whether a runner may give these bits for a scalar of 16.
    pub fn admits_half(self, bits: u16) -> bool {
        self.admits(bits.into(), f16::from_bits(bits).into())
    }
}

impl Expected {
    /// Whether a runner may give this word.
    pub fn admits(self, word: u32) -> bool {
        match self {
            Self::Word(allowed) => allowed.admits_word(word),
            Self::Halves([low, high]) => {
                low.admits_half(word as u16) && high.admits_half((word >> 16) as u16)
            }
        }
    }
}
