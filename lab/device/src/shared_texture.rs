//! Gives a library its texel where every sampler reads the first texture unit.
//!
//! wgpu never assigns units to the samplers of GLSL that it did not write, nor to any on desktop GL
//! below 4.3. All of them then read the input texture. So that texture gets the library's texel as
//! its first row, and the kernel reads its input one row further down.

use fp64_lab_kernel::{Kernel, Language, ResourceKind, TEXEL_WORDS, TEXTURE_WIDTH};

const ROW_WORDS: usize = TEXTURE_WIDTH * TEXEL_WORDS;

/// A library's one integer texel, which shares the input texture.
pub(crate) struct SharedTexture(Vec<u32>);

impl SharedTexture {
    /// The kernel's integer texel, if it has one.
    pub(crate) fn of(kernel: &Kernel) -> Option<Self> {
        let texel = kernel.resources.iter().find(|one| one.kind == ResourceKind::UintTexel)?;
        Some(Self(texel.words.clone()))
    }

    /// A shader of `kernel`, with its input one row further down.
    pub(crate) fn shader(kernel: &Kernel, source: &str) -> String {
        let (function, vector) = match kernel.language {
            Language::Wgsl => ("textureLoad", "vec2<i32>"),
            Language::Glsl => ("texelFetch", "ivec2"),
        };
        let load = format!("{function}({}input, ", kernel.prefix);
        source.replace(&load, &format!("{load}{vector}(0, 1) + "))
    }

    /// A row of the texel, then whole rows of `input`.
    pub(crate) fn contents(&self, input: &[u32]) -> Vec<u32> {
        let rows = input.iter().cycle().take(input.len().next_multiple_of(ROW_WORDS));
        self.0.iter().cycle().take(ROW_WORDS).chain(rows).copied().collect()
    }
}
