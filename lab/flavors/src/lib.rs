//! The built-in emulated-double libraries, and the route that any library takes to a kernel.

mod audit;
mod built_in;
mod calling;
pub mod emit;
mod facts;
mod flavor;
mod glsl;
mod glsl_callers;
mod kernels;
mod public;
mod spec;
mod syntax;
pub mod workloads;
mod wrapper;

pub use built_in::{BUILT_IN_ROOT, built_in};
pub use calling::NotCovered;
pub use facts::Facts;
pub use flavor::Flavor;
pub use spec::{FlavorSpec, with_variants};
