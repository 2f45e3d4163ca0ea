//! Every use of an image, for the lockstep executor. All samplers act alike, so none is looked at.

use rspirv::spirv::{ImageOperands, Op as Opcode, Word};

use super::place::{Location, Place, Pointer};
use super::{Lowerer, parse::Instruction};
use crate::error::Result;
use crate::ir::{Action, Binary, ImageAction, Level, Op, Sampling, Type, Value};

/// The optional operands of an image instruction.
#[derive(Default)]
struct Options {
    level: Option<Value>,
    gradients: Vec<Value>,
    offset: Vec<Value>,
    sample: Option<Value>,
}

impl Lowerer<'_> {
    /// Lowers an instruction that reads an image or measures it.
    pub(super) fn texture(&mut self, user: &Instruction) -> Result<Option<Vec<Value>>> {
        let zero = |this: &mut Self| this.builder.word(0);
        let (action, operands): (fn(usize) -> ImageAction, _) = match (user.opcode(), user.words) {
            (Opcode::SampledImage, &[image, _]) => return Ok(Some(vec![self.scalar(image)?])),
            (Opcode::ImageQueryLevels, _) => (|_| ImageAction::Levels, vec![]),
            (Opcode::ImageQuerySamples, _) => (|_| ImageAction::Samples, vec![]),
            (Opcode::ImageQuerySize, _) => (ImageAction::Size, vec![zero(self)]),
            (Opcode::ImageQuerySizeLod, &[_, level]) => {
                (ImageAction::Size, vec![self.index(level)?])
            }
            (Opcode::ImageFetch | Opcode::ImageRead, &[_, place, ref options @ ..]) => {
                let Some(options) = self.options(options)? else { return Ok(None) };
                let mut operands = self.texel(place)?;
                for (coordinate, &offset) in operands.iter_mut().zip(&options.offset) {
                    *coordinate = self.builder.binary(Binary::Add, *coordinate, offset);
                }
                operands.extend([options.level, options.sample].map(|x| x.unwrap_or(zero(self))));
                (ImageAction::Load, operands)
            }
            _ => return self.sample(user),
        };
        self.image_results(user, &operands, action)
    }

    fn sample(&mut self, user: &Instruction) -> Result<Option<Vec<Value>>> {
        let (gathers, compares) = match user.opcode() {
            Opcode::ImageSampleImplicitLod | Opcode::ImageSampleExplicitLod => (false, false),
            Opcode::ImageSampleDrefImplicitLod | Opcode::ImageSampleDrefExplicitLod => {
                (false, true)
            }
            Opcode::ImageGather => (true, false),
            Opcode::ImageDrefGather => (true, true),
            _ => return Ok(None),
        };
        // A depth to compare, or else a gather's channel, comes before the options.
        let options = user.words_from(2 + usize::from(gathers || compares));
        let Some(options) = self.options(options)? else { return Ok(None) };
        let (float_zero, zero) = (self.builder.float(Type::F32, 0.0), self.builder.word(0));
        let depth = if compares { self.scalar(user.word(2)?)? } else { float_zero };
        let channel = if gathers && !compares { self.scalar(user.word(2)?)? } else { zero };
        let Some(channel @ 0..4) = self.builder.bits(channel) else { return Ok(None) };
        let level = match options.gradients[..] {
            [] if gathers || options.level.is_some() => Level::Given,
            [] => Level::Neighbours,
            // This is how GLSL asks for level 0 where it has no `textureLod`.
            ref gradients if gradients.iter().all(|&x| x == float_zero) => Level::Given,
            _ => Level::Gradients,
        };
        let operands = [
            padded(&self.operand(user, 1)?, 4, float_zero),
            vec![options.level.unwrap_or(float_zero), depth],
            padded(&options.offset, 3, zero),
        ];
        self.image_results(user, &operands.concat(), |n| {
            let (channel, corner) = if gathers { (channel as usize, Some(n)) } else { (n, None) };
            ImageAction::Sample(Sampling { channel, corner, compares, level })
        })
    }

    fn image_results(
        &mut self,
        user: &Instruction,
        operands: &[Value],
        action: impl Fn(usize) -> ImageAction,
    ) -> Result<Option<Vec<Value>>> {
        let (shape, image) = (self.result_shape(user)?, self.scalar(user.word(0)?)?);
        let (ty, operands) = (shape.component()?, [&[image], operands].concat());
        if shape.scalars > 4 || ty.bits() != 32 || !self.are_words(&operands) {
            return Ok(None);
        }
        let result = |n| self.builder.act(Action::Image(action(n)), operands.clone(), ty);
        Ok(Some((0..shape.scalars).map(result).collect()))
    }

    /// Lowers a store to an image, or a pointer to a texel. Anything else is left, and gives `false`.
    pub(super) fn texture_write(&mut self, user: &Instruction) -> Result<bool> {
        match (user.opcode(), user.words) {
            _ if !self.is_lockstep() => return Ok(false),
            (Opcode::ImageWrite, &[image, place, texel, ..]) => {
                let channels = padded(&self.data(texel)?.scalars, 4, self.builder.word(0));
                let operands = [vec![self.scalar(image)?], self.texel(place)?, channels].concat();
                if !self.are_words(&operands) {
                    return Ok(false);
                }
                self.builder.act(Action::Image(ImageAction::Store), operands, Type::Void);
            }
            (Opcode::ImageTexelPointer, &[image, place, _]) => {
                let image = self.load(&*self.pointer(image)?)?[0];
                let Op::Handle(buffer) = self.builder[image].op else { return Ok(false) };
                let operands = [vec![image], self.texel(place)?].concat();
                let byte =
                    self.builder.act(Action::Image(ImageAction::Address), operands, Type::I32);
                let place =
                    Place::Buffer(Location { index: Some(byte), ..Location::start_of(buffer) });
                self.define_pointer(user, Pointer { shape: self.pointee(user)?, place });
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn are_words(&self, operands: &[Value]) -> bool {
        operands.iter().all(|&operand| self.builder[operand].ty.bits() == 32)
    }

    fn texel(&mut self, place: Word) -> Result<Vec<Value>> {
        Ok(padded(&self.data(place)?.scalars, 3, self.builder.word(0)))
    }

    /// Reads a mask and the operands that it names, unless one of them is not modelled.
    fn options(&self, words: &[Word]) -> Result<Option<Options>> {
        let mut options = Options::default();
        let Some((&mask, ids)) = words.split_first() else { return Ok(Some(options)) };
        let mut ids = ids.iter();
        let mut next = || self.data(ids.next().copied().unwrap_or(0)).map(|data| data.scalars);
        for bit in (0..Word::BITS).map(|place| mask & 1 << place).filter(|&bit| bit != 0) {
            match ImageOperands::from_bits_retain(bit) {
                ImageOperands::BIAS => drop(next()?),
                ImageOperands::LOD => options.level = Some(next()?[0]),
                ImageOperands::GRAD => options.gradients = [next()?, next()?].concat(),
                ImageOperands::CONST_OFFSET | ImageOperands::OFFSET => {
                    options.offset = next()?.to_vec();
                }
                ImageOperands::SAMPLE => options.sample = Some(next()?[0]),
                ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND => {}
                _ => return Ok(None),
            }
        }
        Ok(Some(options))
    }
}

fn padded(scalars: &[Value], length: usize, filler: Value) -> Vec<Value> {
    let mut scalars = scalars.to_vec();
    scalars.resize(length, filler);
    scalars
}
