//! The textures of some draws, end to end, for sampling code of the lab's own to read.
//!
//! A kernel can have no texture larger than a texel, and most runners have no filtering. So a texture
//! becomes two vectors of integers, which say where its texels are and how to sample them.

use std::collections::BTreeMap;

use fp64_lab_capture::{Capture, Draw, Filter, Sampler, Texels as Format, Wrap};

/// What a texture that is not bound reads as, if its texels are floats.
const UNBOUND: [u32; 4] = [0, 0, 0, 1f32.to_bits()];

/// Texels as a shader reads them.
pub(super) struct Texels {
    pub texels: Vec<[u32; 4]>,
    /// The first texel and the size of each texture, by its place in the capture.
    areas: BTreeMap<usize, [u32; 4]>,
}

impl Texels {
    pub fn of(capture: &Capture, draws: &[&Draw]) -> Self {
        let mut all = Self { texels: vec![UNBOUND], areas: BTreeMap::new() };
        for &number in draws.iter().flat_map(|draw| draw.textures.values()) {
            let texture = capture.textures.get(number);
            let Some(texture) = texture.filter(|_| !all.areas.contains_key(&number)) else {
                continue;
            };
            let [width, height, layers] = texture.size;
            all.areas.insert(number, [all.texels.len() as u32, width, height, layers]);
            let place = |at: u32| [at % width, at / width % height, at / width / height];
            all.texels
                .extend((0..width * height * layers).filter_map(|at| texture.texel(place(at))));
        }
        all
    }

    /// The first texel, columns, rows and layers of what a draw binds under a key.
    pub fn area(&self, draw: &Draw, key: &str) -> [u32; 4] {
        let area = draw.textures.get(key).and_then(|number| self.areas.get(number));
        area.copied().unwrap_or([0, 1, 1, 1])
    }
}

/// Whether a sampler filters, and for each axis how many widths its pattern takes to repeat.
pub(super) fn mode(sampler: Option<&Sampler>) -> [u32; 4] {
    let Some(Sampler { filter, wrap }) = sampler else { return [0; 4] };
    let [across, down, _] = wrap.map(|wrap| match wrap {
        Wrap::ClampToEdge => 0,
        Wrap::Repeat => 1,
        Wrap::MirrorRepeat => 2,
    });
    [u32::from(*filter == Filter::Linear), across, down, 0]
}

/// The one unsigned texel that every draw binds under a key, as they do for `harden`'s fences.
///
/// Every runner can bind that as a real texture. A draw that binds none has zeros.
pub(super) fn only_texel(capture: &Capture, draws: &[&Draw], key: &str) -> Option<[u32; 4]> {
    let mut texels = draws.iter().map(|draw| {
        let Some(number) = draw.textures.get(key) else { return Some([0; 4]) };
        let texture = capture.textures.get(*number)?;
        (texture.size == [1; 3] && texture.texels == Format::Rgba32uint).then_some(())?;
        texture.texel([0; 3])
    });
    let first = texels.next()??;
    texels.all(|texel| texel == Some(first)).then_some(first)
}
