//! Runs naga with the options that wgpu gives it.
//!
//! naga is the subject under test, so this crate keeps the lab's use of its API small.

mod defects;
mod dialect;
mod error;
mod folded;
mod limits;
mod lines;
mod options;
mod reach;
mod reference;
mod resources;
mod shader;
mod size;
mod types;
mod unequal;

pub use defects::{Defect, DefectKind};
pub use dialect::{Dialect, Translation};
pub use error::Error;
pub use fp64_lab_source::enabled_extensions;
pub use limits::{MAX_SOURCE_BYTES, MAX_STATEMENT_OPERATORS, STACK_BYTES};
pub use options::Layout;
pub use resources::{Global, Slot};
pub use shader::{EntryPoint, Shader};
pub use types::{Member, Scalar, Signature, Type};
pub use unequal::with_ieee_inequality;

/// The translator that is compiled in. The program pins naga and wgpu to this version.
pub const BUILT_IN: &str = "naga 31.0.1";

/// This crate's sources, from which a worker is built against another naga and wgpu.
pub static SOURCES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
