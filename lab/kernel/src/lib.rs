//! The kernels and jobs that every fp64-lab runner takes.
//!
//! A runner gets a [`Job`] and returns words. It knows nothing of flavors, tolerances or reports.

mod code;
mod fault;
mod glsl_entry;
mod job;
mod kernel;
mod wgsl_entry;

pub use code::{Backend, Code, Stage};
pub use fault::{Fault, contain_panic};
pub use job::{Job, UNWRITTEN};
pub use kernel::{
    INPUT_BINDING, Kernel, Language, OUTPUT_BINDING, Resource, ResourceKind, TEXEL_WORDS,
    TEXTURE_WIDTH, WORKGROUP_SIZE,
};

/// This crate's sources, from which a worker is built against another naga and wgpu.
pub static SOURCES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
