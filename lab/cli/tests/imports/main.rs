//! WGSL as engines keep it, through the whole program: imports, definitions and naga's defects.

#![cfg(test)]

#[path = "../support/mod.rs"]
pub mod support;

mod commands;
mod crates;
mod defects;
mod engines;
