//! What a library's functions must return, and the inputs to try them on.

pub mod binary64;
pub mod extremes;
mod function_inputs;
pub mod functions;
pub mod geodesy;
mod hard_doubles;
mod hard_function_inputs;
mod hard_pairs;
pub mod helpers;
mod near_ties;
mod operands;
pub mod operations;
pub mod vectors;
