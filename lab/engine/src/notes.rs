//! Remarks on the work in hand, which go to standard error.

use std::io::{self, Write};

use fp64_lab_report::terminal::plain;

/// Prints one line.
pub fn note(message: impl AsRef<str>) {
    _ = writeln!(io::stderr(), "{}", plain(message.as_ref()));
}
