//! A place in a shader where a fence could go.

use std::ops::Range;

/// An `f32` expression, or a vector of them.
#[derive(Clone)]
pub struct Site {
    pub span: Range<usize>,
    pub shape: Shape,
    pub part: Part,
    /// The assignment that must be written out before this can be fenced.
    pub within: Option<Assignment>,
}

/// What is known of an expression's type.
#[derive(Clone, Copy)]
pub enum Shape {
    /// It has this many components.
    Exact(usize),
    /// It is a scalar, or a vector of this many components.
    UpTo(usize),
}

impl Shape {
    /// The components of its fence.
    pub fn width(self) -> usize {
        let (Self::Exact(width) | Self::UpTo(width)) = self;
        width
    }
}

/// What an expression is to the operation that it was found by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Operand,
    /// The result of `min`, `max` or `clamp`, which is one of the operands, fences and all.
    Choice,
    Result,
}

impl Part {
    /// What its fence's function is called, after the prefix.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Operand => "hold",
            Self::Choice => "pick",
            Self::Result => "pin",
        }
    }
}

/// An assignment such as `x += y`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Assignment {
    pub target: Range<usize>,
    pub operator: Range<usize>,
    pub value: Range<usize>,
}
