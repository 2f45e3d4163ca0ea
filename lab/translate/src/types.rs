//! The types and signatures of a shader, apart from naga's own.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use naga::{ArraySize, Handle, Module, ScalarKind, TypeInner};

/// The members of each structure so far. All of its uses share them.
pub(crate) type Structs = HashMap<Handle<naga::Type>, Arc<[Member]>>;

/// A scalar type that the lab can pass to a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Scalar {
    /// `bool`.
    Bool,
    /// `i32`.
    I32,
    /// `u32`.
    U32,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
}

/// A type. It displays as WGSL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// A scalar.
    Scalar(Scalar),
    /// A vector, with its length.
    Vector(Scalar, u32),
    /// A matrix, with its columns and rows.
    Matrix(Scalar, u32, u32),
    /// An array.
    Array {
        /// What it holds.
        element: Box<Type>,
        /// Its length, unless that is set at run time.
        length: Option<u32>,
        /// Bytes from one element to the next.
        stride: u32,
    },
    /// A structure, with its name.
    Struct(String, Arc<[Member]>),
    /// A pointer to a function's variable.
    Pointer(Box<Type>),
    /// Anything else, by name.
    Other(String),
}

/// A member of a structure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Its offset in bytes.
    pub offset: u32,
}

/// A function's name and types.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// Its name.
    pub name: String,
    /// Its parameters' names and types.
    pub parameters: Vec<(String, Type)>,
    /// What it returns.
    pub result: Option<Type>,
    /// The bytes of its declaration.
    pub span: Range<usize>,
}

impl Scalar {
    fn of(scalar: naga::Scalar) -> Option<Self> {
        match (scalar.kind, scalar.width) {
            (ScalarKind::Bool, _) => Some(Self::Bool),
            (ScalarKind::Sint, 4) => Some(Self::I32),
            (ScalarKind::Uint, 4) => Some(Self::U32),
            (ScalarKind::Float, 4) => Some(Self::F32),
            (ScalarKind::Float, 8) => Some(Self::F64),
            _ => None,
        }
    }

    /// The 32-bit words that hold one.
    pub fn words(self) -> usize {
        if self == Self::F64 { 2 } else { 1 }
    }
}

impl Type {
    pub(crate) fn of(module: &Module, handle: Handle<naga::Type>) -> Self {
        Self::within(module, handle, &mut Structs::new())
    }

    fn within(module: &Module, handle: Handle<naga::Type>, structs: &mut Structs) -> Self {
        let ty = &module.types[handle];
        let known = match ty.inner {
            TypeInner::Scalar(scalar) => Scalar::of(scalar).map(Self::Scalar),
            TypeInner::Vector { size, scalar } => {
                Scalar::of(scalar).map(|scalar| Self::Vector(scalar, size as u32))
            }
            TypeInner::Matrix { columns, rows, scalar } => {
                Scalar::of(scalar).map(|scalar| Self::Matrix(scalar, columns as u32, rows as u32))
            }
            TypeInner::Array { base, size, stride } => {
                let length = match size {
                    ArraySize::Constant(length) => Some(length.get()),
                    _ => None,
                };
                Some(Self::Array {
                    element: Box::new(Self::within(module, base, structs)),
                    length,
                    stride,
                })
            }
            TypeInner::Struct { ref members, .. } => {
                let shared = structs.get(&handle).cloned();
                let member = |member: &naga::StructMember| Member {
                    name: member.name.clone().unwrap_or_default(),
                    ty: Self::within(module, member.ty, structs),
                    offset: member.offset,
                };
                let members = shared.unwrap_or_else(|| members.iter().map(member).collect());
                structs.insert(handle, Arc::clone(&members));
                Some(Self::Struct(ty.name.clone().unwrap_or_default(), members))
            }
            TypeInner::Pointer { base, space: naga::AddressSpace::Function } => {
                Some(Self::Pointer(Box::new(Self::within(module, base, structs))))
            }
            _ => None,
        };
        known.unwrap_or_else(|| {
            Self::Other(naga::common::wgsl::TypeContext::type_to_string(&module.to_ctx(), handle))
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => write!(out, "{scalar}"),
            Self::Vector(scalar, length) => write!(out, "vec{length}<{scalar}>"),
            Self::Matrix(scalar, columns, rows) => write!(out, "mat{columns}x{rows}<{scalar}>"),
            Self::Array { element, length: Some(n), .. } => write!(out, "array<{element}, {n}>"),
            Self::Array { element, length: None, .. } => write!(out, "array<{element}>"),
            Self::Pointer(target) => write!(out, "ptr<function, {target}>"),
            Self::Struct(name, _) | Self::Other(name) => out.write_str(name),
        }
    }
}

impl Signature {
    /// A WGSL block that calls it on variables named `stem` and a number, so that naga keeps it.
    ///
    /// There is none if it has a parameter that only a real caller can supply.
    pub fn placeholder_call(&self, stem: &str) -> Option<String> {
        let (mut variables, mut arguments) = (String::new(), Vec::new());
        for (index, (_, ty)) in self.parameters.iter().enumerate() {
            let (address, ty) = match ty {
                Type::Other(_) => return None,
                Type::Pointer(pointee) => ("&", pointee.as_ref()),
                _ => ("", ty),
            };
            variables += &format!("var {stem}{index}: {ty}; ");
            arguments.push(format!("{address}{stem}{index}"));
        }
        let discard = if self.result.is_some() { "_ = " } else { "" };
        Some(format!("{{ {variables}{discard}{}({}); }}\n", self.name, arguments.join(", ")))
    }

    pub(crate) fn of(
        module: &Module,
        handle: Handle<naga::Function>,
        structs: &mut Structs,
    ) -> Self {
        let function = &module.functions[handle];
        let parameter = |argument: &naga::FunctionArgument| {
            (argument.name.clone().unwrap_or_default(), Type::within(module, argument.ty, structs))
        };
        Self {
            name: function.name.clone().unwrap_or_default(),
            parameters: function.arguments.iter().map(parameter).collect(),
            result: function.result.as_ref().map(|result| Type::within(module, result.ty, structs)),
            span: module.functions.get_span(handle).to_range().unwrap_or_default(),
        }
    }
}
