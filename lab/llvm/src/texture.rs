//! The words that describe a texture to a kernel.

use fp64_lab_kernel::{Dimension, TEXEL_WORDS, Texture, TextureClass};

/// The runtime's `lab_shape`.
pub(crate) fn shape(texture: Texture) -> Vec<u32> {
    let Texture { dimension, class, format, size: [width, height, depth], levels, samples } =
        texture;
    let is_volume = dimension == Dimension::D3;
    let is_cube = matches!(dimension, Dimension::Cube | Dimension::CubeArray);
    let rounds = class == TextureClass::ReadWrite && format.bits < 32;
    let one = format.reread(TEXEL_WORDS - 1, 0);
    let mut words = vec![width, height, depth, levels, samples, is_volume.into(), is_cube.into()];
    words.extend([format.channels as u32, one, rounds.into()]);
    if rounds {
        words.resize(words.len() + texture.words() / TEXEL_WORDS, 0);
    }
    words
}

/// naga's `NagaExternalTextureParams` for one plane of RGBA, which is neither cropped nor turned.
pub(crate) fn external_parameters() -> Vec<u32> {
    // The conversions of colour come first, and apply only to several planes.
    const UNUSED_WORDS: usize = 36;
    let unmoved = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0].map(f32::to_bits);
    let (whole_size, planes, padding) = ([0, 0], 1, 0);
    [&[0; UNUSED_WORDS][..], &unmoved, &unmoved, &whole_size, &[planes, padding]].concat()
}
