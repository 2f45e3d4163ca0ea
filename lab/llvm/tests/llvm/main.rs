//! Compiles and runs real MSL with the clang on this machine.

#![cfg(test)]

mod constructs;
mod entry;
mod faults;
mod harness;
mod modes;
mod size;
mod stages;
mod textures;
