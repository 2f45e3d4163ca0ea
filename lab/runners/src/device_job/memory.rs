//! Lays out buffers and textures as a device stores them, and as it copies them back.

use fp64_lab_kernel::{
    BindingKind, Dimension, Encoding, Memory, Number, Readback, RenderTarget, TEXEL_WORDS,
    TexelFormat, Texture, TextureClass, UNWRITTEN,
};

/// WebGPU starts each row of a copy at a multiple of this many bytes.
pub(super) const ALIGNMENT: u32 = 256;

/// A target with 32 bits in each channel, which therefore keeps any word.
pub(super) fn target(
    location: Option<u32>,
    number: Number,
    channels: usize,
    [width, height]: [u32; 2],
) -> RenderTarget {
    let encoding = match number {
        Number::F16 | Number::F32 => Encoding::Float,
        Number::I32 => Encoding::Sint,
        Number::U32 => Encoding::Uint,
    };
    let texture = Texture {
        dimension: Dimension::D2,
        class: if location.is_some() { TextureClass::Sampled } else { TextureClass::Depth },
        format: TexelFormat { channels, bits: 32, encoding, is_bgra: false },
        size: [width, height, 1],
        levels: 1,
        samples: 1,
    };
    RenderTarget { location, texture }
}

/// A binding's memory. One that is read back takes its place at `end`, and moves that on.
pub(super) fn of_binding(kind: BindingKind, contents: &[u32], end: &mut u64) -> Memory {
    let (mut words, row_bytes, rows) = match kind {
        BindingKind::Texture(texture) => {
            (stored(texture.format, contents), row_bytes(texture), rows(texture))
        }
        _ => (contents.to_vec(), size_of_val(contents) as u32, 1),
    };
    if kind == BindingKind::Uniform {
        // GL and Direct3D round a block's size up to 16 bytes.
        words.resize(words.len().next_multiple_of(TEXEL_WORDS), 0);
    }
    Memory { words, read_at: kind.is_writable().then(|| reserve(row_bytes, rows, end)) }
}

/// A target's memory, likewise.
pub(super) fn of_target(
    &RenderTarget { location, texture }: &RenderTarget,
    end: &mut u64,
) -> Memory {
    let words = location.map(|_| stored(texture.format, &vec![UNWRITTEN; texture.words()]));
    let read_at = Some(reserve(row_bytes(texture), rows(texture), end));
    Memory { words: words.unwrap_or_default(), read_at }
}

fn row_bytes(Texture { format, size, .. }: Texture) -> u32 {
    size[0] * format.texel_bytes()
}

fn rows(Texture { size: [_, height, depth], .. }: Texture) -> u32 {
    height * depth
}

fn reserve(row_bytes: u32, rows: u32, end: &mut u64) -> Readback {
    let place = Readback { offset: *end, bytes_per_row: row_bytes.next_multiple_of(ALIGNMENT) };
    *end += u64::from(place.bytes_per_row) * u64::from(rows);
    place
}

/// The channel that is stored in each place. The same mapping gives the place of each channel.
fn swizzled(format: TexelFormat, channel: usize) -> usize {
    if format.is_bgra && channel < 3 { 2 - channel } else { channel }
}

fn stored(format: TexelFormat, contents: &[u32]) -> Vec<u32> {
    let mut words = Vec::new();
    let channels = (contents.chunks(TEXEL_WORDS))
        .flat_map(|texel| (0..format.channels).map(move |place| texel[swizzled(format, place)]));
    for (channel, bit) in channels.zip((0..).step_by(format.bits as usize)) {
        words.resize(bit / 32 + 1, 0);
        words[bit / 32] |= format.encode(channel) << (bit % 32);
    }
    words
}

/// The words that were read back, from a place onwards.
pub(super) fn starting_at(place: Readback, words: &[u32]) -> &[u32] {
    &words[place.offset as usize / size_of::<u32>()..]
}

/// The first level of a texture that was read back, as a shader would load it.
pub(super) fn texels(texture: Texture, place: Readback, words: &[u32]) -> Vec<u32> {
    let (format, mut contents) = (texture.format, Vec::new());
    let copied = starting_at(place, words).chunks(place.bytes_per_row as usize / size_of::<u32>());
    for row in copied.take(rows(texture) as usize) {
        for column in 0..texture.size[0] as usize {
            contents.extend((0..TEXEL_WORDS).map(|channel| {
                if channel >= format.channels {
                    return format.reread(channel, 0);
                }
                let place = column * format.channels + swizzled(format, channel);
                let bit = place * format.bits as usize;
                format.decode((row[bit / 32] >> (bit % 32)) & (u32::MAX >> (32 - format.bits)))
            }));
        }
    }
    contents
}
