//! The built-in emulated-double libraries, and the route that any library takes to a kernel.

mod arguments;
mod audit;
mod built_in;
mod calling;
pub mod emit;
mod facts;
mod flavor;
mod glsl;
mod guarded;
mod kernels;
mod library;
mod public;
mod spec;
mod syntax;
mod value;
pub mod workloads;
mod wrapper;

pub use arguments::{ARGUMENTS, can_be_argument};
pub use built_in::{BUILT_IN_ROOT, built_in};
pub use calling::NotCovered;
pub use facts::Facts;
pub use flavor::{Flavor, in_flavor};
pub use library::Library;
pub use spec::{FlavorSpec, with_variants};
pub use value::Layout;
