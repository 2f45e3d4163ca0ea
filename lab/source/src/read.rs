//! Reads one text file.

use std::io::Read;
use std::path::Path;

use crate::{Diagnostic, nearest};

/// The longest file, and the longest text after splicing.
pub const MAX_BYTES: usize = 8 << 20;

/// Reads a UTF-8 file of at most [`MAX_BYTES`].
pub fn read_text(path: &Path) -> Result<String, Diagnostic> {
    let failed = |why: String| Diagnostic::new(format!("cannot read {}: {why}", path.display()));
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| failed(format!("{error}{}", neighbour_meant(path).unwrap_or_default())))?;
    if bytes.len() > MAX_BYTES {
        return Err(failed(format!("it is longer than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    String::from_utf8(bytes).map_err(|error| failed(format!("{error}; save it as UTF-8")))
}

/// The end of a message about a file that is not there, if its name is a slip from another's.
fn neighbour_meant(path: &Path) -> Option<String> {
    let typed = path.file_name().filter(|_| !path.exists())?.to_str()?;
    let neighbours = path.with_file_name(".").read_dir().ok()?.flatten();
    let meant = nearest(typed, neighbours.filter_map(|file| file.file_name().into_string().ok()))?;
    (meant != typed).then(|| format!("; did you mean `{meant}`?"))
}
