//! The types of scalars.

/// The type of a scalar. Integers have no sign: operations do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// No value: the operation is an effect.
    Void,
    /// 32 ones for true, zero for false.
    Bool,
    /// A 32-bit integer.
    I32,
    /// A 64-bit integer.
    I64,
    /// A byte. The lane machine can only convert and pack it.
    I8,
    /// A 16-bit integer, which is as limited as a byte.
    I16,
    /// A half, which only the lockstep executor runs.
    F16,
    /// A single.
    F32,
    /// A double.
    F64,
    /// An image, a sampler or another object with no bits of its own.
    Handle,
}

impl Type {
    /// Whether it takes two words.
    #[inline]
    pub fn is_wide(self) -> bool {
        matches!(self, Self::I64 | Self::F64)
    }

    /// The width of a number.
    pub fn bits(self) -> u32 {
        match self {
            Self::I8 => 8,
            Self::I16 | Self::F16 => 16,
            Self::I64 | Self::F64 => 64,
            _ => 32,
        }
    }

    /// The integer of a number's width.
    pub fn integer(self) -> Self {
        match self.bits() {
            8 => Self::I8,
            16 => Self::I16,
            64 => Self::I64,
            _ => Self::I32,
        }
    }

    /// What stands for an undefined value. It is not zero, so that a missing initialisation shows.
    pub(crate) fn undefined_pattern(self) -> u64 {
        super::small::truncate(
            self,
            if self == Self::Bool { u64::MAX } else { 0x5bad_5bad_5bad_5bad },
        )
    }

    /// Whether it is an integer of less than a word.
    pub fn is_small_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16)
    }

    /// Whether it is a float of any width.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// Whether the lane machine has arithmetic for it.
    pub fn is_computable(self) -> bool {
        matches!(self, Self::Bool | Self::I32 | Self::I64 | Self::F32 | Self::F64)
    }
}
