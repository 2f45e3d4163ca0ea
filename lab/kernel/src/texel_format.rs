//! How a device stores a texel, and so what a shader reads back after it writes one.

use half::f16;
use serde::{Deserialize, Serialize};

use crate::{Number, TEXEL_WORDS};

/// A format whose channels are all alike, such as `rgba8unorm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TexelFormat {
    /// How many of red, green, blue and alpha it keeps.
    pub channels: usize,
    /// The bits in each: 8, 16 or 32.
    pub bits: u32,
    /// What those bits mean.
    pub encoding: Encoding,
    /// Whether blue is stored before red.
    pub is_bgra: bool,
}

/// What the bits of a channel mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "each ends the names of WebGPU's formats")]
pub enum Encoding {
    Unorm,
    Snorm,
    Uint,
    Sint,
    Float,
}

impl TexelFormat {
    /// The type of the channels that a shader sees.
    pub fn number(self) -> Number {
        match self.encoding {
            Encoding::Uint => Number::U32,
            Encoding::Sint => Number::I32,
            Encoding::Unorm | Encoding::Snorm | Encoding::Float => Number::F32,
        }
    }

    /// WebGPU's name for it as a colour format.
    pub fn name(self) -> String {
        let channels = if self.is_bgra { "bgra" } else { &"rgba"[..self.channels] };
        format!("{channels}{}{}", self.bits, self.encoding)
    }

    /// The bytes in one texel.
    pub fn texel_bytes(self) -> u32 {
        self.channels as u32 * self.bits / u8::BITS
    }

    /// The largest unsigned number in a channel.
    fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }

    /// The bits that are stored for a channel's word. One that is out of range is clamped.
    pub fn encode(self, word: u32) -> u32 {
        let (mask, float) = (self.mask(), f32::from_bits(word));
        let greatest = (mask >> 1) as i32;
        mask & match self.encoding {
            Encoding::Unorm => (float.clamp(0.0, 1.0) * mask as f32).round() as u32,
            Encoding::Snorm => (float.clamp(-1.0, 1.0) * greatest as f32).round() as i32 as u32,
            Encoding::Uint => word.min(mask),
            Encoding::Sint => (word as i32).clamp(-greatest - 1, greatest) as u32,
            Encoding::Float if self.bits == 16 => f16::from_f32(float).to_bits().into(),
            Encoding::Float => word,
        }
    }

    /// The word that a shader reads from a channel's stored bits.
    pub fn decode(self, stored: u32) -> u32 {
        let signed = (stored << (32 - self.bits)) as i32 >> (32 - self.bits);
        match self.encoding {
            Encoding::Unorm => (stored as f32 / self.mask() as f32).to_bits(),
            Encoding::Snorm => (signed as f32 / (self.mask() >> 1) as f32).max(-1.0).to_bits(),
            Encoding::Sint => signed as u32,
            Encoding::Float if self.bits == 16 => f16::from_bits(stored as u16).to_f32().to_bits(),
            Encoding::Uint | Encoding::Float => stored,
        }
    }

    /// What a shader reads from one channel after `word` was written to it.
    pub fn reread(self, channel: usize, word: u32) -> u32 {
        match self.number() {
            _ if channel < self.channels => self.decode(self.encode(word)),
            _ if channel + 1 < TEXEL_WORDS => 0,
            Number::F16 | Number::F32 => 1f32.to_bits(),
            Number::I32 | Number::U32 => 1,
        }
    }
}
