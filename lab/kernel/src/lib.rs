//! The kernels and jobs that every fp64-lab runner takes.
//!
//! A runner gets a [`Job`], which calls functions, or an [`EntryJob`], which runs an entry point.
//! It returns words, and knows nothing of flavors, tolerances or reports.

mod code;
mod device_job;
mod entry_job;
mod fault;
mod glsl_entry;
mod job;
mod kernel;
mod texel_format;
mod texture;
mod wgsl_entry;

pub use code::{Backend, Code, Stage};
pub use device_job::{
    Attribute, DeviceJob, Memory, PARTNER_ENTRY_POINT, Readback, RenderTarget, Run,
};
pub use entry_job::{
    Answer, Binding, BindingKind, Case, DRAWN_INVOCATIONS, EntryJob, IMMEDIATE_BINDING, Number,
    Place, Port,
};
pub use fault::{Fault, contain_panic};
pub use job::{Job, UNWRITTEN};
pub use kernel::{
    INPUT_BINDING, Kernel, Language, OUTPUT_BINDING, Resource, ResourceKind, TEXEL_WORDS,
    TEXTURE_WIDTH, WORKGROUP_SIZE,
};
pub use texel_format::{Encoding, TexelFormat};
pub use texture::{Dimension, Texture, TextureClass};

/// This crate's sources, from which a worker is built against another naga and wgpu.
pub static SOURCES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
