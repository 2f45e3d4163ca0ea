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
    /// How many of the file's bytes it stands in for, if it is not verbatim.
    replaces: usize,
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
        Self::of_file(&File::new(path, text))
    }

    /// The same, of a file that another imports.
    pub(crate) fn imported(path: &Path, text: String) -> Self {
        Self::of_file(&File::with_role(path.to_owned(), text, true))
    }

    fn of_file(file: &Arc<File>) -> Self {
        let mut source = Self::default();
        let start = file.text.len() - file.text.trim_start_matches('\u{feff}').len();
        source.copy_file(file, start..file.text.len());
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

    /// The file, and the bytes in it, that a span stands for, unless its ends are in two files.
    ///
    /// They may read differently, as `view.x` may have been written `bindings::view.x`.
    pub fn written(&self, span: Range<usize>) -> Option<(&Path, Range<usize>)> {
        let (file, start) = self.trace(span.start)?;
        if span.is_empty() {
            return Some((&file.path, start..start));
        }
        let last = &self.pieces[self.piece_index(span.end - 1)?];
        let end = last.offset_of(span.end - 1) + if last.verbatim { 1 } else { last.replaces };
        (Arc::ptr_eq(file, &last.file) && start <= end).then_some((&file.path, start..end))
    }

    /// Whether a byte of the text is from a file that an import brought in.
    pub fn is_imported(&self, offset: usize) -> bool {
        self.trace(offset).is_some_and(|(file, _)| file.is_imported)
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

    /// The user's own line at a place that [`Source::locate`] gave.
    pub fn line_at(&self, place: &Location) -> Option<&str> {
        let file = &self.pieces.iter().find(|piece| piece.file.path == place.file)?.file;
        file.text.trim_start_matches('\u{feff}').lines().nth(place.line.checked_sub(1)?)
    }

    /// A message that points at the user's own line for `span`, if that is inside the text.
    pub fn diagnostic(&self, span: Option<Range<usize>>, message: impl Into<String>) -> Diagnostic {
        match span.and_then(|span| Some((self.trace(span.start)?, span.len()))) {
            Some(((file, at), len)) => Diagnostic::in_file(file, at..at + len, message),
            None => Diagnostic::new(message),
        }
    }

    /// A message that points at all of the text.
    pub(crate) fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.diagnostic(Some(0..self.text.len()), message)
    }

    /// A part of the text, with its map.
    pub fn slice(&self, span: Range<usize>) -> Self {
        let mut part = Self::default();
        part.copy(self, span);
        part
    }

    pub(crate) fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    /// Adds another source, starting on a new line.
    pub fn append(&mut self, other: &Self) {
        self.end_line();
        self.copy(other, 0..other.text.len());
        self.scripts.extend_from_slice(&other.scripts);
    }

    /// A copy with each span replaced. The spans must be in order and apart.
    pub fn replaced(&self, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> Self {
        let mut edited = Self::default();
        let mut copied = 0;
        for (span, text) in edits {
            edited.copy(self, copied..span.start);
            edited.stand_in(self, span.clone(), &text);
            copied = span.end;
        }
        edited.copy(self, copied..self.text.len());
        edited
    }

    /// Each file that a piece is from, once.
    pub(crate) fn opened(&self) -> impl Iterator<Item = &Arc<File>> {
        let mut seen = BTreeSet::new();
        self.pieces.iter().map(|piece| &piece.file).filter(move |file| seen.insert(&file.path))
    }

    /// The bytes of a file that the text holds as they are, in order.
    pub(crate) fn kept_of(&self, file: &File) -> Vec<Range<usize>> {
        let ends = self.pieces.iter().skip(1).map(|piece| piece.start).chain([self.text.len()]);
        let own = self.pieces.iter().zip(ends).filter(|(run, _)| run.file.path == file.path);
        let mut kept = Vec::from_iter(own.map(|(run, end)| run.offset..run.offset_of(end)));
        kept.sort_by_key(|span| (span.start, span.end));
        kept
    }

    /// Each piece, with the bytes of the text that it is.
    fn runs(&self) -> impl Iterator<Item = (&Piece, Range<usize>)> {
        let ends = self.pieces.iter().skip(1).map(|piece| piece.start).chain([self.text.len()]);
        self.pieces.iter().zip(ends).map(|(piece, end)| (piece, piece.start..end))
    }

    /// The edits that made this source from one file of `length` bytes.
    pub fn changes(&self, length: usize) -> Vec<(Range<usize>, String)> {
        let (mut edits, mut kept) = (Vec::new(), 0);
        for (piece, span) in self.runs() {
            let end = if piece.verbatim { piece.offset } else { piece.offset + piece.replaces };
            let (text, end) =
                (if piece.verbatim { "" } else { &self.text[span.clone()] }, end.max(kept));
            edits.extend((end > kept || !text.is_empty()).then(|| (kept..end, text.to_owned())));
            kept = if piece.verbatim { end + span.len() } else { end };
        }
        edits.extend((kept < length).then(|| (kept..length, String::new())));
        edits
    }

    /// The bytes of the text from the first to the last that a file gave.
    pub fn extent_of(&self, file: &Path) -> Option<Range<usize>> {
        let own = self.runs().filter(|(piece, _)| piece.file.path == file).map(|(_, span)| span);
        own.reduce(|first, last| first.start..last.end)
    }

    /// The byte of the text at which a byte of a file stands, or would follow.
    pub(crate) fn offset_of(&self, file: &Path, offset: usize) -> Option<usize> {
        self.runs().find_map(|(piece, span)| {
            let into = offset.checked_sub(piece.offset)?;
            let at = match piece.verbatim {
                true => (into <= span.len()).then_some(span.start + into),
                false => (into == piece.replaces)
                    .then_some(span.end)
                    .or((into == 0).then_some(span.start)),
            };
            at.filter(|_| piece.file.path == file)
        })
    }

    /// The bytes around one that stand for other text in a file, if it is among such.
    pub(crate) fn stand_in_at(&self, offset: usize) -> Option<Range<usize>> {
        let index = self.piece_index(offset).filter(|&index| !self.pieces[index].verbatim)?;
        let end = self.pieces.get(index + 1).map_or(self.text.len(), |next| next.start);
        Some(self.pieces[index].start..end)
    }

    /// The whole of the file that a byte came from.
    pub(crate) fn file_text(&self, offset: usize) -> Option<&str> {
        self.trace(offset).map(|(file, _)| file.text.as_str())
    }

    /// What the user wrote for a span, as [`Self::written`] finds it.
    pub fn written_text(&self, span: Range<usize>) -> Option<&str> {
        self.file_text(span.start)?.get(self.written(span)?.1)
    }

    fn piece_index(&self, offset: usize) -> Option<usize> {
        self.pieces.partition_point(|piece| piece.start <= offset).checked_sub(1)
    }

    fn trace(&self, offset: usize) -> Option<(&Arc<File>, usize)> {
        let piece = &self.pieces[self.piece_index(offset).filter(|_| offset < self.text.len())?];
        Some((&piece.file, piece.offset_of(offset)))
    }

    /// Adds text that stands for a span of another source.
    pub fn stand_in(&mut self, other: &Self, span: Range<usize>, text: &str) {
        let length = other.written(span.clone()).map_or(0, |(_, written)| written.len());
        match other.trace(span.start) {
            Some((file, offset)) => self.push_in_place_of(file, offset..offset + length, text),
            None => self.text.push_str(text),
        }
    }

    pub(crate) fn push_in_place_of(&mut self, file: &Arc<File>, span: Range<usize>, text: &str) {
        self.push(file, span, false, text);
    }

    fn push(&mut self, file: &Arc<File>, span: Range<usize>, verbatim: bool, text: &str) {
        if !text.is_empty() {
            let (start, offset, replaces) = (self.text.len(), span.start, span.len());
            self.pieces.push(Piece { start, file: Arc::clone(file), offset, verbatim, replaces });
            self.text.push_str(text);
        }
    }

    pub(crate) fn copy_file(&mut self, file: &Arc<File>, span: Range<usize>) {
        let mut offset = span.start;
        for (index, run) in file.text[span].split('\r').enumerate() {
            if index > 0 && !run.starts_with('\n') {
                self.push_in_place_of(file, offset - 1..offset, "\n");
            }
            self.push(file, offset..offset + run.len(), true, run);
            offset += run.len() + 1;
        }
    }

    /// Adds a span of another source, with its map.
    pub fn copy(&mut self, from: &Self, span: Range<usize>) {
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
