//! Renders results for terminals, pull requests and browsers.

pub mod advice;
mod annotations;
mod audits;
pub mod cost;
pub mod diff;
pub mod excused;
mod facts;
mod grid;
mod html;
pub mod markdown;
mod news;
mod order;
mod repair;
mod reproduce;
mod snapshots;
mod summary;
pub mod terminal;

pub use annotations::annotations;
pub use html::{Night, page};
pub use reproduce::command_line;
pub use summary::summary;
