//! Drives Microsoft's shader compilers, and runs what FXC emits.
//!
//! FXC is proprietary, so the user names its library. A small C program loads it: directly on
//! Windows, and under Wine elsewhere.

mod angle;
mod compiler;
mod error;
mod host;
mod launch;
mod listing;
mod model;
mod options;
pub mod spirv;
mod timing;

pub use compiler::{Compiled, Compiler, would_recur};
pub use error::{Error, Unavailable};
pub use listing::{ListingError, lower, lower_entry_point, lower_pixel_shader, semantics};
pub use model::require_model_5;
pub use options::{Flags, Product};
pub use timing::Timing;
