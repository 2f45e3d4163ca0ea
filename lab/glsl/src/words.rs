//! Takes a value apart into its scalars, so that it can be passed as 32-bit words.

use crate::{Glsl, Scalar, Type};

/// The most scalars in one value.
const MAX_WORDS: usize = 1024;
/// The deepest nesting of structures and arrays, which also stops one that holds itself.
const MAX_DEPTH: usize = 32;

/// One scalar of a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// The GLSL that names it, such as `ray.origin.x`.
    pub path: String,
    /// Its type.
    pub scalar: Scalar,
}

/// Why a value cannot be passed as words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unpassable {
    /// It is or holds a sampler.
    #[error("`{0}` is a sampler")]
    Sampler(String),
    /// A structure is not declared, or an array's length is not plain arithmetic.
    #[error("cannot tell the size of `{0}`")]
    Unsized(String),
    /// It is past the limit.
    #[error("a value passes the limit of {MAX_WORDS} scalars")]
    TooLarge,
}

impl Glsl {
    /// The scalars of a value that `path` names, in order. A matrix goes column by column.
    pub fn words(&self, path: &str, ty: &Type) -> Result<Vec<Word>, Unpassable> {
        let mut words = Vec::new();
        self.flatten(path.to_owned(), ty, 0, &mut words).map(|()| words)
    }

    fn flatten(
        &self,
        path: String,
        ty: &Type,
        depth: usize,
        words: &mut Vec<Word>,
    ) -> Result<(), Unpassable> {
        if depth > MAX_DEPTH || words.len() >= MAX_WORDS {
            return Err(Unpassable::TooLarge);
        }
        let mut part =
            |end: String, ty: &Type| self.flatten(path.clone() + &end, ty, depth + 1, words);
        match ty {
            Type::Void if depth == 0 => Ok(()),
            &Type::Scalar(scalar) => {
                words.push(Word { path, scalar });
                Ok(())
            }
            &Type::Vector(scalar, size) => (["x", "y", "z", "w"].iter().take(size))
                .try_for_each(|axis| part(format!(".{axis}"), &Type::Scalar(scalar))),
            &Type::Matrix { columns, rows } => (0..columns)
                .try_for_each(|n| part(format!("[{n}]"), &Type::Vector(Scalar::Float, rows))),
            Type::Array(element, length) => match length.value {
                Some(count @ 1..) => (0..count).try_for_each(|n| part(format!("[{n}]"), element)),
                _ => Err(Unpassable::Unsized(path)),
            },
            Type::Struct(name) => match self.structure(name).filter(|x| !x.members.is_empty()) {
                Some(found) => (found.members.iter())
                    .try_for_each(|member| part(format!(".{}", member.name), &member.ty)),
                None => Err(Unpassable::Unsized(path)),
            },
            Type::Sampler(_) => Err(Unpassable::Sampler(path)),
            Type::Void => Err(Unpassable::Unsized(path)),
        }
    }
}

impl Scalar {
    /// The expression for the scalar whose bits a `uint` expression gives.
    pub fn from_bits(self, bits: &str) -> String {
        match self {
            Self::Float => format!("uintBitsToFloat({bits})"),
            Self::Int => format!("int({bits})"),
            Self::Uint => bits.to_owned(),
            Self::Bool => format!("({bits} != 0u)"),
        }
    }

    /// The `uint` expression for a scalar's bits.
    pub fn to_bits(self, value: &str) -> String {
        match self {
            Self::Float => format!("floatBitsToUint({value})"),
            Self::Int | Self::Bool => format!("uint({value})"),
            Self::Uint => value.to_owned(),
        }
    }
}
