//! Fetching from plain 2D images, and asking their size.

use rspirv::spirv::{ImageOperands, Op as Opcode, Word};

use super::{Lowerer, parse::Instruction, shape::ShapeKind};
use crate::error::Result;
use crate::ir::{Binary, Extent, Op, ResourceId, Type, Value};

impl Lowerer<'_> {
    pub(super) fn image(&mut self, instruction: &Instruction) -> Result<Option<Vec<Value>>> {
        if self.is_lockstep() {
            return self.texture(instruction);
        }
        let Some(image) = instruction.words.first().and_then(|&id| self.plain_image(id)) else {
            return Ok(None);
        };
        let mut extent = |extent| self.builder.push(Op::Extent(image, extent), Type::I32);
        Ok(Some(match (instruction.opcode(), &instruction.words[1..]) {
            (Opcode::ImageQueryLevels, _) => vec![extent(Extent::Levels)],
            (Opcode::ImageQuerySize, _) => [Extent::Width, Extent::Height].map(extent).to_vec(),
            (Opcode::ImageQuerySizeLod, &[level]) => {
                let (sizes, level) =
                    ([Extent::Width, Extent::Height].map(extent), self.index(level)?);
                let at_level = sizes.map(|size| {
                    let halved = self.builder.binary(Binary::UShiftRight, size, level);
                    self.builder.binary_with(Binary::UMax, halved, 1)
                });
                at_level.to_vec()
            }
            (Opcode::ImageFetch, &[place, ref options @ ..]) => {
                let level = match *options {
                    [] => self.builder.word(0),
                    [mask, level] if only_level(mask) => self.index(level)?,
                    _ => return Ok(None),
                };
                let [x, y] = *self.data(place)?.scalars else { return Ok(None) };
                let ty = self.result_shape(instruction)?.component()?;
                let fetch = |channel| Op::Fetch { image, at: [x, y, level], channel };
                (0..4).map(|channel| self.builder.push(fetch(channel), ty)).collect()
            }
            _ => return Ok(None),
        }))
    }

    fn plain_image(&self, id: Word) -> Option<ResourceId> {
        let data = self.data(id).ok()?;
        match (&data.shape.kind, &self.builder[data.scalars[0]].op) {
            (ShapeKind::PlainImage, &Op::Handle(image)) => Some(image),
            _ => None,
        }
    }
}

/// Whether a fetch's options are a level and nothing that matters for 32-bit texels.
fn only_level(mask: Word) -> bool {
    let harmless = ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND;
    ImageOperands::from_bits_retain(mask) - harmless == ImageOperands::LOD
}
