//! Whole workloads with their exact results, emulated and restructured in f32.
//!
//! The restructured forms show when a user needs no emulation, and whether fast-math breaks them too.

mod orbit;
mod reading;
pub mod relative_to_eye;
pub mod zoom;
mod zoom_kernels;

pub use reading::Reading;

/// The relative error of one rounding to `f32`.
const UNIT_ROUNDOFF: f64 = 1.0 / (1 << 24) as f64;
