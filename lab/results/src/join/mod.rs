//! Puts results files together: side by side in a merge, or one after the other in a diff.

mod base;
mod change;
mod comparison;
mod completeness;
mod copies;
mod diff;
mod merge;
mod part;
mod targets;

pub use base::Base;
pub use change::{Change, ChangeKind, Diff};
pub use merge::merge;
pub use part::{Mismatch, Part};
pub use targets::predecessors;

pub use crate::names::some_of;
