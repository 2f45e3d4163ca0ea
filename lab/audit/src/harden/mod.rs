//! Adds to WGSL or GLSL the fences that make it immune to fast-math.
//!
//! Every float operation and operand gets a fence, and each that the audit's proof can do without
//! is taken away again. What is left is written into the user's own text, which is validated and
//! audited afresh. On request, only the statements in which the audit finds harm get fences.

mod clamps;
mod draft;
mod edit;
mod fences;
mod fencing;
mod file;
mod glsl;
mod hardened;
mod harmful;
mod homes;
mod obstacles;
mod paths;
mod prune;
mod region;
mod sites;
mod syntax;
mod trial;
mod wgsl;

pub use self::fences::{Request, harden};
pub use self::fencing::Binding;
pub use self::file::{Destination, harden_file};
pub use self::hardened::Hardened;
pub use self::harmful::idle_ranges;
pub use self::trial::{Fences, Sites};
