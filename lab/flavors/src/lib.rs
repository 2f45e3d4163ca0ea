//! The built-in emulated-double libraries, and the route that any library takes to a kernel.

mod built_in;
pub mod call;
pub mod emit;
mod facts;
mod flavor;
mod glsl;
mod glsl_callers;
mod kernels;
mod public;
mod spec;
mod syntax;
mod uniforms;
pub mod workloads;
mod wrapper;

pub use built_in::{BUILT_IN_ROOT, built_in};
pub use facts::Facts;
pub use flavor::Flavor;
pub use glsl_callers::GlslCaller;
pub use public::is_public;
pub use spec::{FlavorSpec, with_variants};
pub use uniforms::{FENCE_WORD, Uniforms};
