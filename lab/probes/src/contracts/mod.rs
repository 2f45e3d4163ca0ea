//! What a library's functions must return, and the inputs to try them on.

pub mod binary64;
mod hard_doubles;
pub mod helpers;
mod operands;
pub mod operations;
pub mod vectors;
