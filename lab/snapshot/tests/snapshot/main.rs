//! Snapshots of naga's real output, and the folder that keeps them.

#![cfg(test)]

mod classify;
mod render;
mod sample;
mod store;

use fp64_lab_kernel::Backend;

use self::sample::{EDITS, SHADER, rendered};

const BACKENDS: [Backend; 4] = [Backend::Msl, Backend::Hlsl, Backend::Spirv, Backend::Glsl];
