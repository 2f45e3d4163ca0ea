//! An input's value, before a format is chosen.

use fp64_lab_source::parse_number;

use crate::{Error, Format, Result, hex};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    /// Rounded to whatever the format holds.
    Number(f64),
    /// A normalised double-single pair, word for word.
    Pair([f32; 2]),
}

impl Value {
    /// Reads a number, or a pair written `high:low`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        match text.split_once(':') {
            Some((high, low)) => Self::pair(parse_number(high)?, parse_number(low)?),
            None => Ok(Self::Number(parse_number(text)?)),
        }
    }

    pub(crate) fn pair(high: f64, low: f64) -> Result<Self> {
        let word = |term: f64| match term as f32 {
            word if word.is_finite() && f64::from(word) == term => Ok(word),
            _ => Err(Error::NotAWord(format!("{term:?}"))),
        };
        let pair = [word(high)?, word(low)?];
        // No library promises anything for other pairs.
        if pair[0] + pair[1] != pair[0] {
            return Err(Error::NotNormalised(format!("{}:{}", hex(high), hex(low))));
        }
        Ok(Self::Pair(pair))
    }

    /// The value as a plain `f32`. A number is rounded; a pair must be one already.
    pub(crate) fn promoted(self) -> Result<Self> {
        match self {
            Self::Number(number) => Ok(Self::Pair([number as f32, 0.0])),
            Self::Pair([high, 0.0]) => Ok(Self::Pair([high, 0.0])),
            Self::Pair(_) => Err(Error::PromotedPair),
        }
    }

    pub(crate) fn words(self, format: Format) -> [u32; 2] {
        match (self, format) {
            (Self::Number(number), _) => format.encode(number),
            (Self::Pair(pair), Format::DoubleSingle) => pair.map(f32::to_bits),
            (Self::Pair(pair), Format::Binary64) => {
                format.encode(Format::DoubleSingle.decode(pair.map(f32::to_bits)))
            }
        }
    }
}
