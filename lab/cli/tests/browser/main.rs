//! The probe page and the Chromium runners, in a real Chromium.

#![cfg(test)]

mod emitted;
mod glsl_stages;
mod own_code;
mod page;
mod runners;
#[path = "../support/mod.rs"]
pub mod support;
mod visit;
