//! Where each scalar of a buffer lies, by the module's layout decorations.

use rspirv::spirv::Decoration;

use super::place::{Location, Place, WORD_BYTES};
use super::shape::{Shape, ShapeKind};
use super::{Lowerer, parse::Instruction};
use crate::error::{Error, Result};
use crate::ir::{Binary, Extent, Op, Type, Value};

impl Lowerer<'_> {
    /// Where part `index` is, of the `shape` at `whole`.
    pub(super) fn locate(
        &mut self,
        whole: Location,
        shape: &Shape,
        index: Value,
    ) -> Result<Location> {
        if let Some(index) = self.builder.bits(index) {
            return self.locate_constant(whole, shape, index as u32);
        }
        let unit = if self.is_lockstep() { 1 } else { WORD_BYTES };
        let stride = self.stride(whole, shape)? / unit;
        let words = self.builder.binary_with(Binary::Mul, index, stride);
        let sum = whole.index.map(|earlier| self.builder.binary(Binary::Add, earlier, words));
        Ok(Location { index: sum.or(Some(words)), ..whole })
    }

    fn locate_constant(&self, whole: Location, shape: &Shape, index: u32) -> Result<Location> {
        let ShapeKind::Struct(_) = shape.kind else {
            let bytes = self.stride(whole, shape)?.saturating_mul(index);
            return Ok(Location { bytes: whole.bytes.saturating_add(bytes), ..whole });
        };
        let decoration = |decoration| self.module.member_decoration(shape.id, index, decoration);
        let offset = decoration(Decoration::Offset).ok_or_else(|| no_layout(shape))?;
        Ok(Location {
            bytes: whole.bytes.saturating_add(offset),
            matrix_stride: decoration(Decoration::MatrixStride).unwrap_or(0),
            row_major: decoration(Decoration::RowMajor).is_some(),
            ..whole
        })
    }

    /// Bytes between the parts of a vector, a matrix or an array.
    fn stride(&self, at: Location, shape: &Shape) -> Result<u32> {
        let stride = match (&shape.kind, at.row_major) {
            (ShapeKind::Vector(..), false) | (ShapeKind::Matrix(..), true) => {
                Some(shape.component()?.bits() / 8)
            }
            (ShapeKind::Vector(..) | ShapeKind::Matrix(..), _) => Some(at.matrix_stride),
            _ => self.module.decoration(shape.id, Decoration::ArrayStride),
        };
        stride.filter(|&stride| stride != 0).ok_or_else(|| no_layout(shape))
    }

    /// Lists where each scalar of `shape` is.
    fn flatten(&self, at: Location, shape: &Shape, scalars: &mut Vec<Location>) -> Result<()> {
        if shape.parts() == 0 {
            scalars.push(at);
        }
        (0..shape.parts()).try_for_each(|part| {
            self.flatten(
                self.locate_constant(at, shape, part as u32)?,
                shape.part(part)?.0,
                scalars,
            )
        })
    }

    fn scalars_at(&self, at: Location, shape: &Shape) -> Result<Vec<(Location, Type)>> {
        let (types, mut locations) = (shape.types()?, Vec::new());
        self.flatten(at, shape, &mut locations)?;
        Ok(locations.into_iter().zip(types.iter().copied()).collect())
    }

    pub(super) fn load_buffer(&mut self, at: Location, shape: &Shape) -> Result<Vec<Value>> {
        let scalars = self.scalars_at(at, shape)?.into_iter().map(|(at, ty)| {
            if self.is_lockstep() && ty != Type::I8 {
                return self.builder.push(Op::Load(at.byte_address()), ty);
            }
            let mut word = |word, ty| self.builder.push(Op::Load(at.address(word)), ty);
            match ty {
                Type::I32 | Type::F32 => word(0, ty),
                Type::I64 | Type::F64 => {
                    let halves = [word(0, Type::I32), word(1, Type::I32)];
                    self.builder.join_words(halves, ty)
                }
                _ => {
                    let around = vec![word(0, Type::I32)];
                    self.builder.push(Op::opaque("a load of less than a word", around), ty)
                }
            }
        });
        Ok(scalars.collect())
    }

    pub(super) fn store_buffer(
        &mut self,
        at: Location,
        shape: &Shape,
        scalars: &[Value],
    ) -> Result<()> {
        for ((at, ty), &scalar) in self.scalars_at(at, shape)?.into_iter().zip(scalars) {
            if self.is_lockstep() && ty != Type::I8 {
                self.builder.push(Op::Store(at.byte_address(), scalar), Type::Void);
                continue;
            }
            let words = match ty {
                Type::I32 | Type::F32 => vec![scalar],
                Type::I64 | Type::F64 => self.builder.split_words(scalar).to_vec(),
                _ => {
                    let name = "a store of less than a word";
                    vec![self.builder.push(Op::opaque(name, vec![scalar]), Type::I32)]
                }
            };
            for (word, value) in (0..).zip(words) {
                self.builder.push(Op::Store(at.address(word), value), Type::Void);
            }
        }
        Ok(())
    }

    pub(super) fn array_length(&mut self, instruction: &Instruction) -> Result<()> {
        let (block, member) = (self.pointer(instruction.word(0)?)?, instruction.word(1)?);
        let Place::Buffer(start) = block.place else { return self.opaque(instruction) };
        let array = self.locate_constant(start, &block.shape, member)?;
        let length = self.elements_after(array, block.shape.part(member as usize)?.0)?;
        self.define(instruction, [length])
    }

    /// The length of an array that runs to the end of its buffer.
    pub(super) fn elements_after(&mut self, array: Location, shape: &Shape) -> Result<Value> {
        let stride = self.stride(array, shape)?;
        let mut size = self.builder.push(Op::Extent(array.buffer, Extent::Words), Type::I32);
        let mut unit = WORD_BYTES;
        if self.is_lockstep() {
            (size, unit) = (self.builder.binary_with(Binary::Mul, size, WORD_BYTES), 1);
        }
        let size = self.builder.binary_with(Binary::Sub, size, array.bytes / unit);
        Ok(self.builder.binary_with(Binary::UDiv, size, stride.div_ceil(unit)))
    }
}

fn no_layout(shape: &Shape) -> Error {
    Error::malformed(format!("type %{} is in a buffer but has no layout", shape.id))
}
