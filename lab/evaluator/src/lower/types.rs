//! Reads SPIR-V's declarations of types.

use std::{cell::OnceCell, rc::Rc};

use rspirv::spirv::{Decoration, Dim, Op, Word};

use super::shape::{Shape, ShapeKind};
use super::{Lowerer, parse::Instruction};
use crate::error::{Error, Result};
use crate::ir::Type;
use crate::limits::MAX_TYPE_DEPTH;

impl Lowerer<'_> {
    pub(super) fn declare_type(&mut self, instruction: &Instruction) -> Result<()> {
        let kind = self.kind(instruction)?;
        let (scalars, below) = match &kind {
            ShapeKind::Vector(part, count)
            | ShapeKind::Matrix(part, count)
            | ShapeKind::Array(part, count) => (part.scalars.saturating_mul(*count), part.depth),
            ShapeKind::Struct(members) => {
                members.iter().fold((0, 0), |(_, depth), (member, before)| {
                    (before.saturating_add(member.scalars), member.depth.max(depth))
                })
            }
            ShapeKind::Pointer(pointee) => (1, pointee.depth),
            _ => (1, 0),
        };
        Error::check(below, MAX_TYPE_DEPTH, "types within one another")?;
        let id = instruction.result();
        let shape = Shape { id, kind, scalars, depth: below + 1, types: OnceCell::new() };
        self.shapes.insert(id, Rc::new(shape));
        Ok(())
    }

    fn kind(&self, instruction: &Instruction) -> Result<ShapeKind> {
        Ok(match (instruction.opcode(), instruction.words) {
            (Op::TypeVoid, _) => ShapeKind::Void,
            (Op::TypeBool, _) => ShapeKind::Scalar(Type::Bool),
            (Op::TypeInt, [32, _]) => ShapeKind::Scalar(Type::I32),
            (Op::TypeInt, [64, _]) => ShapeKind::Scalar(Type::I64),
            (Op::TypeInt, [8, _]) => ShapeKind::Scalar(Type::I8),
            (Op::TypeInt, _) => ShapeKind::Scalar(Type::I16),
            (Op::TypeFloat, [32]) => ShapeKind::Scalar(Type::F32),
            (Op::TypeFloat, [64]) => ShapeKind::Scalar(Type::F64),
            (Op::TypeFloat, _) => ShapeKind::Scalar(Type::F16),
            (Op::TypeVector | Op::TypeMatrix, &[part, count]) => {
                let part = self.shape(part)?;
                match (instruction.opcode(), &part.kind, count) {
                    (Op::TypeVector, ShapeKind::Scalar(_), 2..=4) => {
                        ShapeKind::Vector(part, count as usize)
                    }
                    (Op::TypeMatrix, ShapeKind::Vector(..), 2..=4) => {
                        ShapeKind::Matrix(part, count as usize)
                    }
                    _ => return Err(instruction.malformed("has the wrong parts")),
                }
            }
            (Op::TypeArray, &[element, length]) => match self.builder.bits(self.scalar(length)?) {
                Some(length @ 1..) => ShapeKind::Array(self.shape(element)?, length as usize),
                _ => return Err(instruction.malformed("has no length")),
            },
            (Op::TypeRuntimeArray, &[element]) => {
                ShapeKind::Array(self.shape(element)?, usize::MAX)
            }
            (Op::TypeStruct, ids @ [_, ..]) => {
                let mut members = Vec::with_capacity(ids.len());
                let mut before = 0_usize;
                for &id in ids {
                    let member = self.shape(id)?;
                    let after = before.saturating_add(member.scalars);
                    members.push((member, std::mem::replace(&mut before, after)));
                }
                ShapeKind::Struct(members)
            }
            (Op::TypePointer, &[_, pointee]) => ShapeKind::Pointer(self.shape(pointee)?),
            (Op::TypeImage, &[_, dim, _, 0, 0, ..]) if dim == Dim::Dim2D as Word => {
                ShapeKind::PlainImage
            }
            (Op::TypeSampledImage, &[image])
                if matches!(self.shape(image)?.kind, ShapeKind::PlainImage) =>
            {
                ShapeKind::PlainImage
            }
            _ => ShapeKind::Scalar(Type::Handle),
        })
    }

    /// Whether a `Uniform` variable of this type is a storage buffer, as SPIR-V 1.0 spells it.
    pub(super) fn is_buffer_block(&self, shape: &Shape) -> bool {
        self.module.decoration(shape.id, Decoration::BufferBlock).is_some()
    }
}
