//! Reads GLSL ES 1.00 and 3.00 as WebGL takes them, with a map back to the author's lines.
//!
//! [`Glsl::read`] runs the preprocessor and lists the declarations. It does not check types or
//! statements: glslang does, in [`Glsl::spirv`], through a callback, so this crate needs no C++.

mod callable;
mod calling;
mod declarations;
mod dialect;
mod folding;
mod integer;
mod kernel;
mod lift;
mod locate;
mod names;
mod parse;
mod preprocess;
mod reach;
mod shader;
mod spirv;
mod token;
mod words;

pub use declarations::{
    Block, DefaultPrecision, Direction, Function, Global, Length, Parameter, Precision, Scalar,
    Storage, Struct, Type, Variable,
};
pub use dialect::Version;
pub use folding::{Folded, Spread};
pub use names::{is_built_in, is_later_name, is_type_name};
pub use reach::Uses;
pub use shader::{Glsl, Options};
pub use spirv::{Compile, Refusal};
pub use token::{Kind, Token, binding, tokens};
pub use words::{Unpassable, Word};
