//! Runs real compilers and children.

#![cfg(test)]

mod fxc;
mod llvm;
#[cfg(unix)]
mod process;
