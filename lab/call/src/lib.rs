//! Kernels that call any function of any WGSL source, and the resources that those calls read.

mod caller;
mod fence;
mod glsl;
mod parse;
mod uniforms;

pub use caller::{Call, Caller, MAX_SCALARS, Word, add_call, is_public, same_float};
pub use fence::{FENCE_WORD, FenceHome, UNIFORM_WORD_LIMIT};
pub use glsl::{add_glsl_call, glsl_functions};
pub use parse::{defects, located, parse_kernel};
pub use uniforms::{Uniforms, globals_of, listed};
