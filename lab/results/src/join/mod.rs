//! Puts results files together: side by side in a merge, or one after the other in a diff.

mod base;
mod comparison;
mod completeness;
mod copies;
mod diff;
mod merge;
mod targets;

pub use base::Base;
pub use diff::{Change, ChangeKind, Diff, some_of};
pub use merge::{Mismatch, Part, merge};
pub use targets::predecessors;
