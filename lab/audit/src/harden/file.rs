//! Hardens a user's file, and writes the result without harming what it was read from.

use std::path::Path;

use fp64_lab_source::{Diagnostic, LineStarts, ShaderFile, Source, is_script, read_text};
use fp64_lab_storage::write_atomically;

use super::fences::{Hardened, Request, harden};

/// Where a hardened file goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination<'a> {
    /// Nowhere: it is only returned.
    Memory,
    /// Over the file that was read, which must be WGSL and not a script.
    InPlace,
    /// To another file.
    File(&'a Path),
}

/// Hardens the source that was read from `file`, keeping its byte order mark and line ends.
pub fn harden_file(
    file: &ShaderFile,
    request: Request,
    destination: Destination,
) -> Result<Hardened, Diagnostic> {
    let is_whole_file = file.export.is_none() && file.text.is_none();
    let path = match destination {
        Destination::Memory => None,
        Destination::InPlace if is_whole_file => Some(file.path.as_path()),
        Destination::InPlace => return Err(Diagnostic::new("only a WGSL file can be overwritten")),
        Destination::File(out) => Some(check_output(file, request.whole, out)?),
    };
    let mut hardened = harden(request)?;
    if is_whole_file {
        hardened.text = with_line_ends_of(&read_text(&file.path)?, &hardened.text);
    }
    if let Some(path) = path {
        write_atomically(path, hardened.text.as_bytes()).map_err(|error| {
            Diagnostic::new(format!("cannot write {}: {error}", path.display()))
        })?;
    }
    Ok(hardened)
}

fn check_output<'a>(
    file: &ShaderFile,
    whole: &Source,
    out: &'a Path,
) -> Result<&'a Path, Diagnostic> {
    let is_out = |file: &Path| same_file::is_same_file(file, out).unwrap_or(false);
    let named = if file.export.is_none() && is_out(&file.path) {
        format!("the input, {}; to overwrite it, use --in-place", file.path.display())
    } else if let Some(file) = whole.files().into_iter().find(|file| is_out(file)) {
        format!("{}, which the input is read from; name another file", file.display())
    } else if is_script(out) {
        format!("a script, {}, and the result is WGSL; name another file", out.display())
    } else {
        return Ok(out);
    };
    Err(Diagnostic::new(format!("-o names {named}")))
}

fn with_line_ends_of(original: &str, hardened: &str) -> String {
    let starts = LineStarts::new(original);
    let mut line_ends = (2..).map_while(|line| starts.start(line)).map(|start| {
        let is_pair = original[..start].ends_with("\r\n");
        &original[start - 1 - usize::from(is_pair)..start]
    });
    let mut text = if original.starts_with('\u{feff}') { "\u{feff}" } else { "" }.to_owned();
    // The lines that were added end as the last of the file's did.
    let mut line_end = "\n";
    for (index, line) in hardened.split('\n').enumerate() {
        if index > 0 {
            line_end = line_ends.next().unwrap_or(line_end);
            text += line_end;
        }
        text += line;
    }
    text
}
