//! Compiles naga's MSL with clang and runs it on the CPU.
//!
//! The MSL goes in unedited, against a stand-in for `metal_stdlib`. clang's front end runs once for
//! a batch of kernels; each [`Variant`] then runs LLVM's passes on the result, and a child process
//! runs what they leave.

mod compiler;
mod coverage;
mod ir;
mod launch;
mod toolchain;
mod unit;
mod variant;

pub use compiler::Compiler;
pub use launch::Launch;
pub use toolchain::{Toolchain, Unavailable};
pub use variant::Variant;
