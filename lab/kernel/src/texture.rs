//! The textures that a job gives to an entry point.

use serde::{Deserialize, Serialize};

use crate::{TEXEL_WORDS, TexelFormat};

/// A texture's type and size.
///
/// Its contents are four words for each texel, as a shader would load them. Samples come first,
/// then columns, rows, layers or slices, and levels. A cube's faces are layers, from +X to -Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Texture {
    /// How it is addressed.
    pub dimension: Dimension,
    /// How a shader may use it.
    pub class: TextureClass,
    /// How a device stores its texels.
    pub format: TexelFormat,
    /// Its columns, rows, and layers or slices, at level 0.
    pub size: [u32; 3],
    /// Its mip levels. There is one wherever a shader leaves the choice of level to derivatives.
    pub levels: u32,
    /// The samples in each texel.
    pub samples: u32,
}

/// How a texture is addressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is WebGPU's view dimension of that name")]
pub enum Dimension {
    D1,
    D2,
    D2Array,
    D3,
    Cube,
    CubeArray,
}

/// How a shader may use a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TextureClass {
    /// It loads or samples colours.
    Sampled,
    /// It loads, samples or compares depths, which are in the first channel.
    Depth,
    /// A storage texture that it only reads.
    Read,
    /// A storage texture that it only writes.
    Write,
    /// A storage texture that it reads and writes.
    ReadWrite,
    /// A storage texture that it changes with atomics.
    Atomic,
}

impl Texture {
    /// Whether a shader may change it.
    pub fn is_writable(self) -> bool {
        matches!(self.class, TextureClass::Write | TextureClass::ReadWrite | TextureClass::Atomic)
    }

    /// Its columns, rows, and layers or slices, at a level.
    pub fn size_at(self, level: u32) -> [u32; 3] {
        let halved = |size: u32| size.checked_shr(level).unwrap_or(0).max(1);
        let [width, height, depth] = self.size;
        let depth = if self.dimension == Dimension::D3 { halved(depth) } else { depth };
        [halved(width), halved(height), depth]
    }

    /// The words in the levels before `level`.
    pub fn words_before(self, level: u32) -> usize {
        let texels = (0..level).map(|level| self.size_at(level).iter().product::<u32>() as usize);
        texels.sum::<usize>() * self.samples as usize * TEXEL_WORDS
    }

    /// The words in its contents.
    pub fn words(self) -> usize {
        self.words_before(self.levels)
    }

    /// The first word of a texel's sample, unless it is outside the texture.
    pub fn word_of(self, [x, y, z]: [u32; 3], level: u32, sample: u32) -> Option<usize> {
        let [width, height, depth] = self.size_at(level);
        let is_inside =
            x < width && y < height && z < depth && level < self.levels && sample < self.samples;
        is_inside.then(|| {
            let place = ((z * height + y) * width + x) * self.samples + sample;
            self.words_before(level) + place as usize * TEXEL_WORDS
        })
    }
}
