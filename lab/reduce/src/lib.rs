//! Shrinks a shader for as long as it still shows a fault.
//!
//! The reducer reads the text into a light syntax tree of its own, since the fault may be that a
//! compiler refuses it. It tries big cuts first, and keeps each edit after which the fault remains.

mod clean;
mod edit;
mod expression;
mod layout;
mod loops;
mod parse;
mod passes;
mod search;
mod token;
mod tree;

use fp64_lab_source::{Language, wgsl_tokens};

/// The smallest shader found for which `shows_fault` holds, one statement a line, with no comments.
///
/// The function `keep` stays, with its name. `shows_fault` is given many invalid shaders, which it
/// should refuse quickly, and some with loops that never end. It is never given a text twice.
/// `text` comes back as it is if it does not show the fault once it is laid out.
pub fn reduce(
    text: &str,
    language: Language,
    keep: &str,
    shows_fault: impl FnMut(&str) -> bool,
) -> String {
    let reduced = search::Search::new(text, language, keep, shows_fault).run();
    reduced.unwrap_or_else(|| text.to_owned())
}

/// The size of a shader: its names, numbers and characters of punctuation, outside comments.
pub fn tokens(text: &str) -> usize {
    wgsl_tokens(text).count()
}
