//! The tokens and the lines of shader text.
//!
//! This folder uses only the standard library, since a worker is built with it as a crate.

mod lines;
mod tokens;

pub use lines::LineStarts;
pub use tokens::{block_comment_length, enabled_extensions, is_word_character, wgsl_tokens};
