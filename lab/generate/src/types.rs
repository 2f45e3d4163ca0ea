//! WGSL's types, and their sizes in memory.

use std::fmt;
use std::rc::Rc;

/// The type of one component.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    I32,
    U32,
    F32,
    F16,
}

/// A type that a value may have.
#[derive(Clone, PartialEq, Eq)]
pub enum Type {
    /// A vector, or a scalar if its width is 1.
    Vector(Scalar, usize),
    /// A matrix, by columns and rows.
    Matrix(Scalar, usize, usize),
    /// An array. A length of 0 stands for one that is known only at run time.
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
}

/// A declared structure.
#[derive(PartialEq, Eq)]
pub struct Struct {
    pub name: String,
    pub members: Vec<(String, Type)>,
    /// The strictest place whose rules it keeps.
    pub home: Home,
    pub align: usize,
    pub size: usize,
}

/// Where a type must be able to live. Each place has the rules of those before it, and more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    Function,
    Storage,
    Uniform,
}

pub const BOOL: Type = Type::Vector(Scalar::Bool, 1);
pub const I32: Type = Type::Vector(Scalar::I32, 1);
pub const U32: Type = Type::Vector(Scalar::U32, 1);

/// Says whether a type is one that is looked for.
pub type Goal<'a> = &'a dyn Fn(&Type) -> bool;

impl Scalar {
    /// Every scalar type.
    pub const ALL: [Self; 5] = [Self::Bool, Self::I32, Self::U32, Self::F32, Self::F16];

    /// Its name in WGSL.
    pub fn name(self) -> &'static str {
        ["bool", "i32", "u32", "f32", "f16"][self as usize]
    }

    /// The letter that stands for it in the tables, and ends its literals.
    pub fn letter(self) -> char {
        ['b', 'i', 'u', 'f', 'h'][self as usize]
    }

    /// Whether it is `f32` or `f16`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F16)
    }
}

impl Type {
    /// The type of the components of a scalar, vector or matrix.
    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Self::Vector(scalar, _) | Self::Matrix(scalar, ..) => Some(scalar),
            Self::Array(..) | Self::Struct(_) => None,
        }
    }

    /// The types of the components, columns, elements or members that it is built from.
    pub fn parts(&self) -> Vec<Self> {
        match self {
            Self::Vector(_, 1) => Vec::new(),
            &Self::Vector(scalar, width) => vec![Self::Vector(scalar, 1); width],
            &Self::Matrix(scalar, columns, rows) => vec![Self::Vector(scalar, rows); columns],
            Self::Array(element, length) => vec![(**element).clone(); (*length).max(1)],
            Self::Struct(declared) => declared.members.iter().map(|(_, ty)| ty.clone()).collect(),
        }
    }

    /// Whether it, or a part of it at any depth, meets a goal.
    pub fn holds(&self, goal: Goal) -> bool {
        goal(self) || self.parts().iter().any(|part| part.holds(goal))
    }

    /// The same, for the parts that have an address. A vector's components have none.
    pub fn holds_addressable(&self, goal: Goal) -> bool {
        let inside = || self.parts().iter().any(|part| part.holds_addressable(goal));
        goal(self) || !matches!(self, Self::Vector(..)) && inside()
    }

    /// Whether there is a float in it.
    pub fn has_floats(&self) -> bool {
        self.holds(&|ty| ty.scalar().is_some_and(Scalar::is_float))
    }

    /// Whether its size is fixed, so that it can be loaded whole.
    pub fn is_sized(&self) -> bool {
        !self.holds(&|ty| matches!(ty, Self::Array(_, 0)))
    }

    /// How many scalars are in it.
    pub fn components(&self) -> usize {
        self.parts().iter().map(Self::components).sum::<usize>().max(1)
    }

    /// Its alignment in bytes.
    pub fn align(&self) -> usize {
        match self {
            Self::Vector(..) => self.size().next_power_of_two(),
            Self::Matrix(..) | Self::Array(..) => self.parts()[0].align(),
            Self::Struct(declared) => declared.align,
        }
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        match self {
            Self::Vector(scalar, width) => width * if *scalar == Scalar::F16 { 2 } else { 4 },
            Self::Matrix(..) | Self::Array(..) => self.parts().iter().map(Self::stride).sum(),
            Self::Struct(declared) => declared.size,
        }
    }

    /// The bytes from one element to the next in an array of it.
    pub fn stride(&self) -> usize {
        self.size().next_multiple_of(self.align())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Vector(scalar, 1) => f.write_str(scalar.name()),
            Self::Vector(Scalar::Bool, width) => write!(f, "vec{width}<bool>"),
            Self::Vector(scalar, width) => write!(f, "vec{width}{}", scalar.letter()),
            Self::Matrix(scalar, columns, rows) => {
                write!(f, "mat{columns}x{rows}{}", scalar.letter())
            }
            Self::Array(element, 0) => write!(f, "array<{element}>"),
            Self::Array(element, length) => write!(f, "array<{element}, {length}>"),
            Self::Struct(declared) => f.write_str(&declared.name),
        }
    }
}
