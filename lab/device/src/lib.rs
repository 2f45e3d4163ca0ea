//! The stack under test, naga and wgpu, as a worker process serves it.
//!
//! Drivers hang and crash, so the lab never opens one in its own process.

mod adapters;
mod bindings;
mod compute;
mod draw;
mod entry;
mod gpu;
mod protocol;
mod refusal;
mod run;
mod shared_texture;
mod timing;
mod translation;
mod verbatim;
pub mod wire;

pub use adapters::{Adapter, Api};
pub use protocol::{Reply, Request, serve};
pub use timing::{Benchmark, Clock, Measured};
pub use translation::{TranslationReply, TranslationRequest, serve_translations};

/// This crate's sources, from which a worker is built against another naga and wgpu.
pub static SOURCES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
