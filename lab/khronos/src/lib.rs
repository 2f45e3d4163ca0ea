//! glslang and SPIRV-Tools behind one small interface.
//!
//! Both are compiled in, and no other crate touches them. Every function may be called from any
//! thread. The first shader of each language version pays for glslang's built-in symbols, and later
//! ones share them, so compile many shaders in one process.

mod bindings;
mod compile;
mod error;
mod ffi;
mod globals;
mod hlsl;
mod lacks;
mod spirv;
mod stack;
mod stage;

pub use bindings::{Binding, LOOSE_UNIFORMS, bindings, rebind};
pub use compile::{compile, compile_for_counting, compile_glsl_with_lines, compile_lifted};
pub use error::{Error, Tool};
pub use ffi::Language;
pub use globals::globals;
pub use lacks::{is_harmless, lacked_hlsl, misread_hlsl};
pub use spirv::{Passes, optimize, validate_spirv};
pub use stack::{MAX_EXPRESSION_BYTES, MAX_NESTING};
pub use stage::{IMMEDIATES_BLOCK, glsl_for_running, hlsl_for_running};

/// The glslang that is compiled in: a commit after 16.6.0. Its own version query is out of date.
pub const GLSLANG_VERSION: &str = "glslang 16.6.0+e1b562a (glslang-sys 0.9.2)";
/// The SPIRV-Tools that is compiled in.
pub const SPIRV_TOOLS_VERSION: &str = "SPIRV-Tools 2025.3 (spirv-tools-sys 0.13.3)";
