//! The runners that put naga's HLSL, GLSL and SPIR-V through a real compiler.

#![cfg(test)]

#[path = "../support/mod.rs"]
pub mod support;

mod agreement;
mod dxc;
mod fxc;
mod harness;
mod khronos;
#[cfg(unix)]
mod planted;
mod webgl;
