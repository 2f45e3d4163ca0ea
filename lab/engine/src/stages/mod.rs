//! The stages that read a flavor's code and need no runner. Each adds its own kind of cell.

pub mod audits;
pub mod code;
pub(crate) mod cost;
pub mod snapshots;
