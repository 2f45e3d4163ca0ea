//! Stable, reviewable snapshots of generated shader code.
//!
//! [`render`] turns a back end's output into text in which an edit to one function changes only
//! that function's lines. A [`Store`] keeps such texts in insta's format.

mod error;
mod file;
mod functions;
mod key;
mod names;
mod spirv;
mod store;
mod text;

pub use error::Error;
use fp64_lab_kernel::{Backend, Code};
pub use key::Key;
use serde::{Deserialize, Serialize};
pub use store::{Snapshot, Status, Store};

/// How two renderings differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// Names that the program declares were replaced consistently, and nothing else changed.
    RenamedOnly,
    /// Anything else.
    Code,
}

/// The text that stands for `code` in a snapshot. It is the same on every system.
pub fn render(backend: Backend, code: &Code) -> Result<String, Error> {
    let rendered = match (backend, code) {
        (Backend::Spirv, Code::Words(words)) => spirv::render(words)?,
        (Backend::Msl | Backend::Hlsl | Backend::Glsl, Code::Text(code)) => text::render(code),
        _ => return Err(Error::WrongForm(backend)),
    };
    Ok(file::normalise(&rendered))
}

/// A text from [`render`], followed by WGSL that could not be translated with it, as comments.
pub fn with_untranslated(backend: Backend, rendered: String, wgsl: &str) -> String {
    if wgsl.is_empty() {
        return rendered;
    }
    let mark = comment_mark(backend);
    let lines = ["Not translated:"].into_iter().chain(wgsl.lines());
    let comments: String = lines.map(|line| format!("\n{mark} {line}")).collect();
    file::normalise(&format!("{}\n{comments}", rendered.trim_end()))
}

/// The texts of several entry points as one, each under its name. One that has none says so.
pub fn of_entry_points<'a>(
    backend: Backend,
    entry_points: impl IntoIterator<Item = (&'a str, Option<String>)>,
) -> String {
    let mark = comment_mark(backend);
    let part = |(name, text): (&str, Option<String>)| match text {
        Some(text) => format!("{mark} Entry point: {name}\n{text}"),
        None => format!("{mark} Entry point: {name}, which is not translated\n"),
    };
    file::normalise(&entry_points.into_iter().map(part).collect::<Vec<_>>().join("\n"))
}

fn comment_mark(backend: Backend) -> &'static str {
    if backend == Backend::Spirv { ";" } else { "//" }
}

/// Tells a renaming from a change of code, given two texts from [`render`].
pub fn classify(old: &str, new: &str) -> Change {
    let without_names = |rendered: &str| {
        if is_spirv(rendered) {
            spirv::without_names(rendered)
        } else {
            text::without_names(rendered)
        }
    };
    if without_names(old) == without_names(new) { Change::RenamedOnly } else { Change::Code }
}

/// Only a listing of SPIR-V opens with this kind of comment.
fn is_spirv(rendered: &str) -> bool {
    rendered.starts_with("; ")
}
