//! Text put together from files, in which every byte knows where it came from.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::File;
use crate::{Diagnostic, Location};

/// A run of text, up to the next piece, and the place in a file where it starts.
#[derive(Clone, Debug)]
struct Piece {
    start: usize,
    file: Arc<File>,
    offset: usize,
    /// The run is the file's own bytes. Otherwise it stands in for what is at `offset`.
    verbatim: bool,
}

/// Shader text with LF line ends, and a map from it to the files that it came from.
#[derive(Clone, Debug, Default)]
pub struct Source {
    text: String,
    pieces: Vec<Piece>,
    /// Scripts that were read for it. One that only passes a name on gives it no piece.
    pub(crate) scripts: Vec<PathBuf>,
}

impl Source {
    /// The whole of one file's text.
    pub fn from_text(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let file = File::new(path, text);
        let mut source = Self::default();
        let start = file.text.len() - file.text.trim_start_matches('\u{feff}').len();
        source.copy_file(&file, start..file.text.len());
        source
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The file, and the byte in it, that a byte of the text came from. `None` past the end.
    pub fn origin(&self, offset: usize) -> Option<(&Path, usize)> {
        self.trace(offset).map(|(file, offset)| (file.path.as_path(), offset))
    }

    /// Every file that a source was loaded from.
    pub fn files(&self) -> BTreeSet<&Path> {
        let copied = self.pieces.iter().map(|piece| &piece.file.path);
        copied.chain(&self.scripts).map(PathBuf::as_path).collect()
    }

    /// All that decides the answers of [`Source::locate`]: where each run is from, and those files.
    pub fn provenance(&self) -> impl Hash {
        let pieces = || self.pieces.iter();
        let runs = pieces().map(|run| (run.start, &run.file.path, run.offset, run.verbatim));
        let files = pieces().map(|run| (&run.file.path, &run.file.text));
        (runs.collect::<Vec<_>>(), files.collect::<BTreeMap<_, _>>())
    }

    /// The user's file, line and column for a byte of the text.
    pub fn locate(&self, offset: usize) -> Option<Location> {
        self.diagnostic(Some(offset..offset), "").location
    }

    /// A message that points at the user's own line for `span`, if that is inside the text.
    pub fn diagnostic(&self, span: Option<Range<usize>>, message: impl Into<String>) -> Diagnostic {
        match span.and_then(|span| Some((self.trace(span.start)?, span.len()))) {
            Some(((file, at), len)) => Diagnostic::in_file(file, at..at + len, message),
            None => Diagnostic::new(message),
        }
    }

    /// Adds another source, starting on a new line.
    pub fn append(&mut self, other: &Self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.copy(other, 0..other.text.len());
        self.scripts.extend_from_slice(&other.scripts);
    }

    /// A copy with each span replaced. The spans must be in order and apart.
    pub fn replaced(&self, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> Self {
        let mut edited = Self::default();
        let mut copied = 0;
        for (span, text) in edits {
            edited.copy(self, copied..span.start);
            match self.trace(span.start) {
                Some((file, offset)) => edited.push(file, offset, false, &text),
                None => edited.text.push_str(&text),
            }
            copied = span.end;
        }
        edited.copy(self, copied..self.text.len());
        edited
    }

    fn piece_index(&self, offset: usize) -> Option<usize> {
        self.pieces.partition_point(|piece| piece.start <= offset).checked_sub(1)
    }

    fn trace(&self, offset: usize) -> Option<(&Arc<File>, usize)> {
        let piece = &self.pieces[self.piece_index(offset).filter(|_| offset < self.text.len())?];
        Some((&piece.file, piece.offset_of(offset)))
    }

    pub(crate) fn push(&mut self, file: &Arc<File>, offset: usize, verbatim: bool, text: &str) {
        if !text.is_empty() {
            let start = self.text.len();
            self.pieces.push(Piece { start, file: Arc::clone(file), offset, verbatim });
            self.text.push_str(text);
        }
    }

    pub(crate) fn copy_file(&mut self, file: &Arc<File>, span: Range<usize>) {
        let mut offset = span.start;
        for (index, run) in file.text[span].split('\r').enumerate() {
            if index > 0 && !run.starts_with('\n') {
                self.push(file, offset - 1, false, "\n");
            }
            self.push(file, offset, true, run);
            offset += run.len() + 1;
        }
    }

    pub(crate) fn copy(&mut self, from: &Self, span: Range<usize>) {
        let first = from.piece_index(span.start).unwrap_or(0);
        let pieces = from.pieces.iter().skip(first).take_while(|piece| piece.start < span.end);
        for piece in pieces.filter(|_| !span.is_empty()) {
            let start = piece.start.max(span.start);
            self.pieces.push(Piece {
                start: self.text.len() + start - span.start,
                offset: piece.offset_of(start),
                ..piece.clone()
            });
        }
        self.text.push_str(&from.text[span]);
    }
}

impl Piece {
    fn offset_of(&self, offset: usize) -> usize {
        if self.verbatim { self.offset + offset - self.start } else { self.offset }
    }
}
