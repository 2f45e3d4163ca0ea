//! The stages that read the code of flavors and shaders, and need no runner. Each adds its own kind of cell.

pub mod audits;
pub mod code;
pub(crate) mod cost;
pub(crate) mod entries;
pub(crate) mod fxc;
mod refused_audit;
pub(crate) mod shader_audits;
mod shader_costs;
pub mod snapshots;
pub(crate) mod statistics;
