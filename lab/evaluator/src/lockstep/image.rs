//! Loads from textures, stores to them, and their sizes.

use fp64_lab_kernel::{Dimension, Encoding, TexelFormat, Texture};

use super::machine::{Active, Halt, Machine, Role};
use super::memory::WORD_BYTES;
use super::sampling::FACES;
use crate::ir::{ImageAction, ResourceId, Type, Value};
use crate::{Domain, Undefined};

/// How far a device's conversion of a normalized channel to a float may be from the nearest one.
const CONVERSION_ERROR: f64 = 1.0 / (1 << 22) as f64;
/// The greatest half.
const MAX_HALF: f64 = 65504.0;
/// The least normal half. A device may store anything smaller as zero.
const MIN_HALF: f64 = 1.0 / (1 << 14) as f64;

/// A texture, and where its contents are.
#[derive(Clone, Copy)]
pub struct Image {
    pub memory: usize,
    pub texture: Texture,
}

impl<D: Domain> Machine<'_, D> {
    pub fn image(
        &mut self,
        value: Value,
        action: ImageAction,
        operands: &[Value],
    ) -> Result<(), Halt> {
        let Some((&handle, operands)) = operands.split_first() else { return Ok(()) };
        let (domain, ty) = (self.domain, self.type_of(value));
        self.each(|this, active @ Active { lane, .. }| {
            let Some(resource) = this.word(handle, lane) else {
                this.give_up(lane, Undefined::Indeterminate);
                return Ok(());
            };
            let (memory, texture) = this.memories.texture(ResourceId::new(resource as usize))?;
            let image = Image { memory, texture };
            let number = |number: u32| domain.exactly(ty, number.into());
            let result = match action {
                ImageAction::Levels => Some(number(texture.levels)),
                ImageAction::Samples => Some(number(texture.samples)),
                ImageAction::Size(axis) => {
                    let level =
                        this.word(operands[0], lane).filter(|&level| level < texture.levels);
                    let is_cubes = axis == 2 && texture.dimension == Dimension::CubeArray;
                    let size = level.and_then(|level| texture.size_at(level).get(axis).copied());
                    size.map(|size| number(if is_cubes { size / FACES } else { size }))
                }
                ImageAction::Load(channel) => match this.words(operands, lane) {
                    Some([x, y, z, level, sample]) => {
                        let word = texture.word_of([x, y, z], level, sample);
                        word.map(|word| this.texel(image, word + channel, ty, lane)).transpose()?
                    }
                    None => Some(this.load_from_anywhere(memory, ty, lane)),
                },
                ImageAction::Address => {
                    Some(number(this.written_byte(texture, operands, lane).unwrap_or(u32::MAX)))
                }
                ImageAction::Store => return this.store_texel(image, operands, active),
                ImageAction::Sample(sampling) => {
                    this.sample(image, sampling, operands, ty, lane)?
                }
            };
            this.set(value, lane, result.unwrap_or_else(|| domain.anything(ty)));
            Ok(())
        })
    }

    /// The first operands, if each can have only one value.
    pub fn words<const N: usize>(&self, operands: &[Value], lane: usize) -> Option<[u32; N]> {
        let mut words = [0; N];
        for (word, &operand) in words.iter_mut().zip(operands) {
            *word = self.word(operand, lane)?;
        }
        Some(words)
    }

    /// The channel at a word of a texture's contents.
    pub fn texel(
        &mut self,
        image: Image,
        word: usize,
        ty: Type,
        lane: usize,
    ) -> Result<D::Scalar, Halt> {
        let channel = self.memories.load(image.memory, word as u32 * WORD_BYTES, ty, lane)?;
        let is_converted =
            matches!(image.texture.format.encoding, Encoding::Unorm | Encoding::Snorm);
        Ok(match self.domain.known(ty, channel) {
            Some(bits)
                if is_converted
                    && ty == Type::F32
                    && f32::from_bits(bits as u32).fract() != 0.0 =>
            {
                self.domain.near(ty, bits, CONVERSION_ERROR)
            }
            _ => channel,
        })
    }

    /// The first byte of a texel that is to be written, if that is known and inside the texture.
    fn written_byte(&mut self, texture: Texture, operands: &[Value], lane: usize) -> Option<u32> {
        let word = self.words(operands, lane).ok_or(Undefined::Indeterminate);
        let word =
            word.and_then(|place| texture.word_of(place, 0, 0).ok_or(Undefined::OutOfBounds));
        word.map(|word| word as u32 * WORD_BYTES).map_err(|why| self.give_up(lane, why)).ok()
    }

    fn store_texel(
        &mut self,
        image: Image,
        operands: &[Value],
        active: Active,
    ) -> Result<(), Halt> {
        let Some(writer) = self.writer(active) else { return Ok(()) };
        let Some(first) = self.written_byte(image.texture, operands, active.lane) else {
            return Ok(());
        };
        for (channel, &written) in operands.iter().skip(3).enumerate() {
            let (ty, at) = (self.type_of(written), first + channel as u32 * WORD_BYTES);
            let kept =
                self.reread(image.texture.format, channel, ty, self.get(written, active.lane));
            let kept = kept.unwrap_or_else(|| self.domain.anything(ty));
            self.memories.store(image.memory, at, ty, kept, writer)?;
        }
        Ok(())
    }

    /// What a channel holds once `written` has been stored in it, unless that is left open.
    fn reread(
        &self,
        format: TexelFormat,
        channel: usize,
        ty: Type,
        written: D::Scalar,
    ) -> Option<D::Scalar> {
        let domain = self.domain;
        let exactly = |word| domain.exactly(ty, format.reread(channel, word).into());
        let word = domain.known(ty, written).map(|bits| bits as u32);
        if channel >= format.channels {
            return Some(exactly(0));
        } else if format.bits == 32 {
            return Some(written);
        } else if self.role == Role::Compiled {
            return word.map(exactly);
        } else if !ty.is_float() {
            return word.filter(|&word| format.reread(channel, word) == word).map(exactly);
        }
        let [low, high] = domain
            .bounds(ty, written)?
            .map(|end| f64::from(f32::from_bits(format.reread(channel, (end as f32).to_bits()))));
        let step = match format.encoding {
            Encoding::Float if low <= -MAX_HALF || high >= MAX_HALF => return None,
            Encoding::Float => (low.abs().max(high.abs()) / 1024.0).max(MIN_HALF),
            _ => f64::from(f32::from_bits(format.decode(1))) + CONVERSION_ERROR,
        };
        let middle = ((low + high) / 2.0) as f32;
        let reach = (high - f64::from(middle)).max(f64::from(middle) - low);
        Some(domain.near(ty, middle.to_bits().into(), reach + step))
    }
}
