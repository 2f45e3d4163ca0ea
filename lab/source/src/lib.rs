//! Reads shader sources as their authors keep them, with a map back to their lines.

mod bindings;
mod command;
mod condition;
mod defines;
mod diagnostic;
mod files;
mod language;
mod left_out;
mod link;
mod number;
mod preprocess;
mod printable;
mod range;
mod read;
mod rewrite;
mod rust;
mod script;
mod script_tokens;
mod shader_file;
mod source;
mod spelling;
mod text;

pub use command::ShaderCommand;
pub use defines::{Defines, NotADefine};
pub use diagnostic::{Diagnostic, Location};
pub use files::{Part, Root};
pub use fp64_lab_kernel::{Language, Stage};
pub use language::{language_of_name, language_of_text, stage_of_name};
pub use link::{Module, Syntax};
pub use number::{NumberError, parse_number};
pub use printable::{command_line, is_unprintable, plain, quoted};
pub use range::Range;
pub use read::{MAX_BYTES, read_text};
pub use rewrite::{Edit, Rewrite, rewrite_file};
pub use script::{constants, is_script};
pub use shader_file::{ShaderFile, ShaderText};
pub use source::Source;
pub use spelling::{did_you_mean, nearest};
pub use text::{
    LineStarts, block_comment_length, enabled_extensions, is_word_character, wgsl_tokens,
};

/// The part of this crate that the translator uses, from which a worker is built.
pub static TEXT_SOURCES: include_dir::Dir =
    include_dir::include_dir!("$CARGO_MANIFEST_DIR/src/text");
