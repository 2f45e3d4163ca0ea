//! The only place that prints. Answers go to standard output, and all else to standard error.

use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use anyhow::{Context, Result};
pub use fp64_lab_engine::notes::note;
use serde::Serialize;

use crate::options::Format;

static FORMAT: OnceLock<Format> = OnceLock::new();

/// Chooses how this process prints its answer.
pub fn set_format(format: Format) {
    _ = FORMAT.set(format);
}

/// How this process prints its answer.
pub fn format() -> Format {
    FORMAT.get().copied().unwrap_or_default()
}

/// Prints text on standard output. A reader that stops early, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints a command's answer in the format that was asked for.
pub fn answer(json: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
    match format() {
        Format::Text => print(&text()),
        // GitHub obeys `##[` anywhere in a log. Its escaped form is the same JSON.
        Format::Json => {
            print(&(serde_json::to_string_pretty(json)?.replace("##[", "##\\u005b") + "\n"))
        }
    }
}

/// Prints why a command could not run.
pub fn error(error: &anyhow::Error) {
    format!("error: {error:#}").lines().for_each(note);
}
