//! SPIR-V's types, and how each flattens to scalars.

use std::{cell::OnceCell, rc::Rc};

use rspirv::spirv::Word;

use crate::error::{Error, Result};
use crate::ir::Type;
use crate::limits::MAX_VARIABLE_SCALARS;

pub struct Shape {
    pub id: Word,
    pub kind: ShapeKind,
    /// How many scalars it flattens to, saturating.
    pub scalars: usize,
    pub depth: usize,
    pub types: OnceCell<Vec<Type>>,
}

pub enum ShapeKind {
    Void,
    Scalar(Type),
    /// A 2D image with no layers or samples, alone or with its sampler.
    PlainImage,
    Vector(Rc<Shape>, usize),
    Matrix(Rc<Shape>, usize),
    /// An array that is sized at run time has `usize::MAX` elements.
    Array(Rc<Shape>, usize),
    /// Each member with the number of scalars before it.
    Struct(Vec<(Rc<Shape>, usize)>),
    Pointer(Rc<Shape>),
}

impl Shape {
    /// The number of its components, columns, elements or members.
    pub fn parts(&self) -> usize {
        match &self.kind {
            ShapeKind::Vector(_, count)
            | ShapeKind::Matrix(_, count)
            | ShapeKind::Array(_, count) => *count,
            ShapeKind::Struct(members) => members.len(),
            _ => 0,
        }
    }

    /// One of its parts, with the number of scalars before it.
    pub fn part(&self, index: usize) -> Result<(&Rc<Shape>, usize)> {
        match &self.kind {
            _ if index >= self.parts() => {}
            ShapeKind::Vector(part, _) | ShapeKind::Matrix(part, _) | ShapeKind::Array(part, _) => {
                return Ok((part, part.scalars.saturating_mul(index)));
            }
            ShapeKind::Struct(members) => return Ok((&members[index].0, members[index].1)),
            _ => {}
        }
        Err(Error::malformed(format!("type %{} has no part {index}", self.id)))
    }

    /// The type of each scalar, of which there is at least one.
    pub fn types(&self) -> Result<&[Type]> {
        Error::check(self.scalars, MAX_VARIABLE_SCALARS, "scalars in one value or variable")?;
        if let Some(types) = self.types.get() {
            return Ok(types);
        }
        let mut types = Vec::with_capacity(self.scalars);
        match self.kind {
            ShapeKind::Scalar(ty) => types.push(ty),
            ShapeKind::PlainImage => types.push(Type::Handle),
            ShapeKind::Void | ShapeKind::Pointer(_) => {
                return Err(Error::malformed(format!("a value cannot have type %{}", self.id)));
            }
            _ => {}
        }
        for index in 0..self.parts() {
            types.extend(self.part(index)?.0.types()?);
        }
        Ok(self.types.get_or_init(|| types))
    }

    /// The type of its first scalar.
    pub fn component(&self) -> Result<Type> {
        Ok(self.types()?[0])
    }
}
