//! Reads shader sources as their authors keep them, with a map back to their lines.

mod bindings;
mod condition;
mod diagnostic;
mod files;
mod preprocess;
mod script;
mod script_tokens;
mod source;
mod spelling;
mod write;

pub use diagnostic::{Diagnostic, Location};
pub use files::{MAX_BYTES, Part, Root, read_text};
pub use preprocess::Defines;
pub use script::is_script;
pub use source::Source;
pub use spelling::{did_you_mean, nearest};
pub use write::{write_atomically, write_disposable};
