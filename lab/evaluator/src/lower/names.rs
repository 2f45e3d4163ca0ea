//! Finds the author's names for the scalars that a program reads.

use rspirv::spirv::{Decoration, Word};

use super::Lowerer;
use super::shape::{Shape, ShapeKind};
use crate::ir::{Layout, Site};

/// A variable with more scalars than this has them numbered, and not named.
const MAX_NAMED_SCALARS: usize = 64;
/// Members of one buffer, with those of the structures within it, that are named.
const MAX_NAMED_MEMBERS: usize = 1024;
const AXES: [&str; 4] = [".x", ".y", ".z", ".w"];

impl Lowerer<'_> {
    /// Makes one value for each scalar of a variable, each at a site that has the scalar's name.
    pub(super) fn named<T>(
        &mut self,
        variable: Word,
        shape: &Shape,
        mut make: impl FnMut(&mut Self, usize) -> T,
    ) -> Vec<T> {
        let (origin, name) = (self.builder.origin, self.module.name(variable));
        let is_named = self.is_analysed() && !name.is_empty() && shape.scalars <= MAX_NAMED_SCALARS;
        let made = (0..shape.scalars).map(|scalar| {
            if is_named {
                self.move_to(Site { function: self.entry as u32, ..Site::default() });
                let path = name.clone() + &self.path(shape, scalar);
                self.interface.inputs.insert(self.builder.origin.site, path);
            }
            make(self, scalar)
        });
        let made = made.collect();
        self.builder.origin = origin;
        made
    }

    /// What selects one scalar of a value.
    fn path(&self, shape: &Shape, scalar: usize) -> String {
        let parts = (0..shape.parts()).rev().filter_map(|n| Some((n, shape.part(n).ok()?)));
        let Some((n, (part, before))) = { parts }.find(|(_, (_, before))| *before <= scalar) else {
            return String::new();
        };
        let step = match shape.kind {
            ShapeKind::Vector(..) => AXES[n].to_owned(),
            ShapeKind::Struct(_) => format!(".{}", self.module.member_name(shape.id, n as u32)),
            _ => format!("[{n}]"),
        };
        step + &self.path(part, scalar - before)
    }

    /// Where the parts of a buffer lie.
    pub(super) fn layout(&self, shape: &Shape) -> Layout {
        self.layout_within(shape, [0, 4], &mut { MAX_NAMED_MEMBERS })
    }

    /// `strides` are the bytes between the columns of a matrix, and between its rows.
    fn layout_within(&self, shape: &Shape, strides: [u32; 2], room: &mut usize) -> Layout {
        match &shape.kind {
            ShapeKind::Scalar(ty) if ty.bits() == 32 => Layout::Word,
            ShapeKind::Vector(part, count) => {
                let axis = |n: usize| {
                    let layout = self.layout_within(part, strides, &mut 0);
                    (AXES[n].to_owned(), n as u32 * strides[1], layout)
                };
                Layout::Parts((0..*count).map(axis).collect())
            }
            ShapeKind::Matrix(column, count) => {
                let column = self.layout_within(column, strides, room);
                let column = |n: usize| (format!("[{n}]"), n as u32 * strides[0], column.clone());
                Layout::Parts((0..*count).map(column).collect())
            }
            ShapeKind::Array(element, length) => Layout::Array {
                stride: self.module.decoration(shape.id, Decoration::ArrayStride).unwrap_or(0),
                length: *length,
                element: Box::new(self.layout_within(element, strides, room)),
            },
            ShapeKind::Struct(members) if members.len() <= *room => {
                *room -= members.len();
                let members = (0..).zip(members).map(|(n, (member, _))| {
                    let get = |decoration| self.module.member_decoration(shape.id, n, decoration);
                    let strides = match (get(Decoration::MatrixStride), get(Decoration::RowMajor)) {
                        (Some(stride), Some(_)) => [4, stride],
                        (stride, _) => [stride.unwrap_or(0), 4],
                    };
                    // naga wraps a variable in a structure whose one member has no name.
                    let step = match self.module.member_name(shape.id, n) {
                        "" if members.len() == 1 => String::new(),
                        "" => format!(".{n}"),
                        name => format!(".{name}"),
                    };
                    let offset = get(Decoration::Offset).unwrap_or(0);
                    (step, offset, self.layout_within(member, strides, room))
                });
                Layout::Parts(members.collect())
            }
            _ => Layout::default(),
        }
    }
}
