//! A texture that a vertex stage reads, and how it is sampled.

use serde::{Deserialize, Serialize};

use crate::Words;

/// The level of a texture that a vertex shader gets unless it asks for another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Texture {
    /// Its columns, rows, and layers or slices. A cube has six layers.
    pub size: [u32; 3],
    /// How `words` holds its texels.
    pub texels: Texels,
    /// The texels, row by row from the one at coordinate 0.
    pub words: Words,
}

/// How a texture's texels are stored. Each has red, green, blue and alpha, as a shader reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Texels {
    /// One word, with red in its lowest byte. A shader reads each byte over 255.
    Rgba8unorm,
    /// Four `f32`s.
    Rgba32float,
    /// Four `i32`s.
    Rgba32sint,
    /// Four `u32`s.
    Rgba32uint,
}

impl Texture {
    /// The bits that a shader reads at a column, row and layer, if that is inside the texture.
    pub fn texel(&self, [x, y, z]: [u32; 3]) -> Option<[u32; 4]> {
        let [width, height, depth] = self.size;
        (x < width && y < height && z < depth).then_some(())?;
        let at = (z as usize * height as usize + y as usize) * width as usize + x as usize;
        match self.texels {
            Texels::Rgba8unorm => {
                let bytes = self.words.0.get(at)?.to_le_bytes();
                Some(bytes.map(|byte| (f32::from(byte) / 255.0).to_bits()))
            }
            _ => self.words.0.get(at * 4..)?.first_chunk().copied(),
        }
    }

    pub(crate) fn is_whole(&self) -> bool {
        let each = if self.texels == Texels::Rgba8unorm { 1 } else { 4 };
        let words = self.size.iter().map(|side| u128::from(*side)).product::<u128>() * each;
        words > 0 && words == self.words.0.len() as u128
    }
}

/// How a texture is sampled at its first level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sampler {
    /// The magnification filter, which is the one that applies at level 0.
    pub filter: Filter,
    /// What lies past the edge on each axis.
    pub wrap: [Wrap; 3],
}

/// How the texels around a coordinate are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "each is WebGPU's filter of that name")]
pub enum Filter {
    Nearest,
    Linear,
}

/// What a coordinate past the edge reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "each is WebGPU's address mode of that name")]
pub enum Wrap {
    ClampToEdge,
    Repeat,
    MirrorRepeat,
}
