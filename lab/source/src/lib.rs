//! Reads shader sources as their authors keep them, with a map back to their lines.

mod bindings;
mod condition;
mod diagnostic;
mod files;
mod number;
mod preprocess;
mod script;
mod script_tokens;
mod source;
mod spelling;
mod text;

pub use diagnostic::{Diagnostic, Location};
pub use files::{MAX_BYTES, Part, Root, read_text};
pub use number::{NumberError, parse_number};
pub use preprocess::Defines;
pub use script::is_script;
pub use source::Source;
pub use spelling::{did_you_mean, nearest};
pub use text::{LineStarts, is_word_character, wgsl_tokens};

/// The part of this crate that the translator uses, from which a worker is built.
pub static TEXT_SOURCES: include_dir::Dir =
    include_dir::include_dir!("$CARGO_MANIFEST_DIR/src/text");
