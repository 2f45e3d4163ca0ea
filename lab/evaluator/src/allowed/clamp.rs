//! `clamp`, which arrives as a `max` and then a `min`, and whose rule needs all three operands.

use fp64_lab_kernel::Language;

use super::float::Float;
use super::interval::Interval;

/// What `clamp(x, low, high)` keeps of its first two operands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clamping {
    greater: Float,
    lesser: Interval,
    /// The greatest that `low` may be.
    low: f64,
}

impl Clamping {
    pub fn new(x: Float, low: Float) -> Option<Self> {
        Some(Self { greater: x.max(low)?, lesser: x.min(low)?.bounds, low: low.bounds.high })
    }

    /// With `low > high`, WGSL also allows the median of the three, and GLSL allows anything.
    pub fn finish(self, high: Float, language: Language) -> Option<Float> {
        let clamped = self.greater.min(high)?;
        match language {
            _ if self.low <= high.bounds.low => Some(clamped),
            Language::Wgsl => {
                Some(clamped.either(Float::rounded(high.format, self.lesser)?.max(clamped)?))
            }
            Language::Glsl => None,
        }
    }
}
