//! Drives Microsoft's shader compilers, and runs what FXC emits.
//!
//! FXC is proprietary, so the user names its library. A small C program loads it: directly on
//! Windows, and under Wine elsewhere.

mod compiler;
mod error;
mod host;
mod launch;
mod listing;
mod options;

pub use compiler::{Compiled, Compiler, Timing};
pub use error::Error;
pub use listing::{ListingError, lower, semantics};
pub use options::{Flags, Product};
