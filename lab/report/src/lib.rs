//! Renders results for terminals, pull requests and browsers.

mod annotations;
pub mod audit;
mod audits;
pub mod check;
mod checks;
pub mod cost;
pub mod diff;
pub mod excused;
mod facts;
mod grid;
pub mod harden;
mod html;
pub mod markdown;
mod news;
mod order;
mod repair;
pub mod replay;
mod reproduce;
mod snapshots;
mod summary;
pub mod terminal;

pub use annotations::annotations;
pub use fp64_lab_source::command_line;
pub use html::{Night, page};
pub use summary::summary;
