//! The shaders that real engines assemble, taken from them in a real Chromium.
//!
//! The engines are the npm packages of `matrix/engines`. The scenes that drive them are in `web/`.

#![cfg(test)]

mod advice;
mod hardening;
mod luma;
mod reading;
mod replay;
mod scenes;
#[path = "../support/mod.rs"]
pub mod support;
