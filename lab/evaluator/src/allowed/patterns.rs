//! A short list of the bit patterns that an integer or a condition may have.

use super::float::Float;
use super::format::Format;
use super::interval::Interval;

/// The most patterns in a list. An integer that may have more counts as anything.
const CAPACITY: usize = 8;
const TRUE: u64 = u32::MAX as u64;

/// At least one pattern, and none twice.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patterns {
    list: [u64; CAPACITY],
    len: usize,
}

impl Patterns {
    pub fn one(bits: u64) -> Self {
        Self { list: [bits; CAPACITY], len: 1 }
    }

    /// A condition, which may be either if it is not given.
    pub fn condition(holds: Option<bool>) -> Self {
        let mut patterns = Self::one(if holds == Some(true) { TRUE } else { 0 });
        if holds.is_none() {
            (patterns.list[1], patterns.len) = (TRUE, 2);
        }
        patterns
    }

    /// These patterns, unless they are too many or one is missing.
    pub fn collect(patterns: impl IntoIterator<Item = Option<u64>>) -> Option<Self> {
        let mut patterns = patterns.into_iter();
        let mut all = Self::one(patterns.next()??);
        for bits in patterns {
            if !all.list[..all.len].contains(&bits?) {
                *all.list.get_mut(all.len)? = bits?;
                all.len += 1;
            }
        }
        Some(all)
    }

    /// The integers from `low` to `high`, in `bits` bits.
    pub fn range(low: i128, high: i128, bits: u32) -> Option<Self> {
        Self::collect((low..=high).map(|integer| Some(integer as u64 & u64::MAX >> (64 - bits))))
    }

    /// The encodings of a float. A zero has both signs.
    pub fn of_float(float: Float) -> Option<Self> {
        let format = float.format;
        let magnitudes = |bounds: Interval, sign: u64| {
            let ends =
                bounds.part(0.0, f64::MAX).map(|x| [x.low, x.high].map(|x| format.encode(x.abs())));
            ends.into_iter().flat_map(|[low, high]| low..=high).map(move |bits| Some(bits | sign))
        };
        let negative = magnitudes(float.bounds.negated(), 1 << (format.bits() - 1));
        Self::collect(magnitudes(float.bounds, 0).chain(negative))
    }

    /// The floats that these encode, unless one is a NaN or an infinity.
    pub fn to_float(self, format: Format) -> Option<Float> {
        let float = |bits| Float::rounded(format, Interval::point(format.decode(bits)));
        self.iter()
            .skip(1)
            .try_fold(float(self.list[0])?, |all, bits| Some(all.either(float(bits)?)))
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.list[..self.len].iter().copied()
    }

    pub fn only(&self) -> Option<u64> {
        (self.len == 1).then_some(self.list[0])
    }
}
