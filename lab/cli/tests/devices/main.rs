//! Entry points on wgpu's and Chromium's adapters, against answers that were worked out by hand.

#![cfg(test)]
#![cfg(target_os = "linux")]

mod harness;
mod refusals;
mod stages;
mod textures;
