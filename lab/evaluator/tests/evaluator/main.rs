//! The evaluator, on SPIR-V from naga, glslang and spirv-opt.

#![cfg(test)]

mod allowed_built_ins;
mod builtins;
mod faults;
mod form;
mod glsl;
mod harness;
mod random_programs;
mod refusals;
mod shaders;
