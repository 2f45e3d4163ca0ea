//! Compiles naga's MSL with clang and runs it on the CPU.
//!
//! The MSL is compiled against a stand-in for `metal_stdlib`. clang's front end runs once for
//! a batch of kernels; each [`Variant`] then runs LLVM's passes on the result, and a child process
//! runs what they leave.

mod call;
mod compiler;
mod coverage;
mod folder;
mod ir;
mod lanes;
mod launch;
mod refusal;
mod results;
mod signature;
mod size;
mod texture;
mod toolchain;
mod unit;
mod variant;

pub use compiler::{Compiler, Optimised};
pub use launch::Launch;
pub use size::count_instructions;
pub use toolchain::{Toolchain, Unavailable};
pub use variant::Variant;
