//! The stages of a run. Each adds its own kind of cell to the results.

pub mod audits;
pub mod code;
pub mod cost;
pub mod facts;
pub mod glsl;
pub mod judge;
pub mod probe;
pub mod retry;
mod row;
pub mod schedule;
pub mod snapshots;
