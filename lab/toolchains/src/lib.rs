//! Drives the programs that the lab does not hold: clang, FXC and other translators.

pub mod fxc;
pub mod llvm;
pub mod process;
pub mod upstream;
