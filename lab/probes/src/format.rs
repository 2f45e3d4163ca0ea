//! How a value is stored in two words.

use serde::{Deserialize, Serialize};

use crate::hex;

/// How a value is stored in two words, the high one first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// The sum of two `f32`.
    #[default]
    DoubleSingle,
    /// The bits of an IEEE double.
    Binary64,
}

impl Format {
    /// The words of the nearest value that the format holds.
    pub fn encode(self, value: f64) -> [u32; 2] {
        match self {
            Self::DoubleSingle => {
                let high = value as f32;
                let low = (value - f64::from(high)) as f32;
                // Rounding the low word can land it on a tie that the high word does not win.
                let pair = if low == 0.0 || !(high + low).is_finite() {
                    [high, 0.0]
                } else {
                    normalise(high, low)
                };
                pair.map(f32::to_bits)
            }
            Self::Binary64 => [(value.to_bits() >> 32) as u32, value.to_bits() as u32],
        }
    }

    /// The double nearest to what the words hold.
    pub fn decode(self, words: [u32; 2]) -> f64 {
        match self.terms(words) {
            [high, 0.0] => high,
            [high, low] => high + low,
        }
    }

    /// Text that gives exactly these words as an input's value.
    pub fn text(self, words: [u32; 2]) -> String {
        match self.terms(words) {
            [high, low] if low.to_bits() == 0 => hex(high),
            [high, low] => format!("{}:{}", hex(high), hex(low)),
        }
    }

    /// Two doubles whose sum is exactly what the words hold.
    #[inline]
    pub(crate) fn terms(self, words: [u32; 2]) -> [f64; 2] {
        match self {
            Self::DoubleSingle => words.map(|word| f32::from_bits(word).into()),
            Self::Binary64 => {
                [f64::from_bits(u64::from(words[0]) << 32 | u64::from(words[1])), 0.0]
            }
        }
    }

    /// The largest finite magnitude.
    pub(crate) fn largest(self) -> f64 {
        match self {
            Self::DoubleSingle => f32::MAX.into(),
            Self::Binary64 => f64::MAX,
        }
    }

    /// The smallest normal magnitude of one term.
    pub(crate) fn smallest_normal(self) -> f64 {
        match self {
            Self::DoubleSingle => f32::MIN_POSITIVE.into(),
            Self::Binary64 => f64::MIN_POSITIVE,
        }
    }
}

/// The same sum with its high word correctly rounded, given `|high| >= |low|` (Dekker, 1971).
pub(crate) fn normalise(high: f32, low: f32) -> [f32; 2] {
    let sum = high + low;
    [sum, low - (sum - high)]
}

/// What becomes of subnormal words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Subnormals {
    /// Underflow is gradual.
    #[default]
    Kept,
    /// Any of them may be read or written as zero.
    MayFlush,
}
