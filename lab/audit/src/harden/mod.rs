//! Adds to WGSL the fences that make it immune to fast-math.
//!
//! Every float operation and operand gets a fence, and each that the audit's proof can do without
//! is taken away again. What is left is written into the user's own text, which is validated and
//! audited afresh.

mod clamps;
mod code;
mod edit;
mod fences;
mod file;
mod helpers;
mod obstacles;
mod paths;
mod prune;
mod resource;
mod sites;
mod syntax;

pub use self::fences::{Hardened, Request, harden};
pub use self::file::{Destination, harden_file};
pub use self::resource::FenceResource;
