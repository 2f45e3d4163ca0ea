//! Messages that point at a line of the user's own file.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

use crate::LineStarts;

/// The width to which a long line of source is cut, around the place that is underlined.
const COLUMNS: usize = 100;
/// The columns of those that may go to a line's number.
const GUTTER: usize = 10;
/// The most bytes that are underlined in such a line. The renderer never cuts what is underlined.
const UNDERLINED: usize = 60;

/// A file that text came from.
#[derive(Debug)]
pub(crate) struct File {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    /// An import brought it in, so its code is there only for the sake of another file's.
    pub(crate) is_imported: bool,
    line_starts: OnceLock<LineStarts>,
}

impl File {
    pub(crate) fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Self::with_role(path.into(), text.into(), false)
    }

    pub(crate) fn with_role(path: PathBuf, text: String, is_imported: bool) -> Arc<Self> {
        Arc::new(Self { path, text, is_imported, line_starts: OnceLock::new() })
    }

    /// The number, from 1, and the start of the line that holds a byte.
    pub(crate) fn line_of(&self, offset: usize) -> (usize, usize) {
        self.line_starts.get_or_init(|| LineStarts::new(&self.text)).line_of(offset)
    }
}

/// A place in a file as the user keeps it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    /// The file, as it was opened.
    pub file: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The character in the line, from 1.
    pub column: usize,
}

/// A problem with a user's file. It displays with the line that it points at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// What is wrong, and what to do.
    pub message: String,
    /// Where, if it is in one place.
    pub location: Option<Location>,
    /// That place's line, and the bytes of it to underline.
    excerpt: Option<(String, Range<usize>)>,
}

impl Diagnostic {
    /// A problem that is in no one place.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), location: None, excerpt: None }
    }

    /// A problem with the bytes `span` of a file's text.
    pub(crate) fn in_file(file: &File, span: Range<usize>, message: impl Into<String>) -> Self {
        let text = &file.text;
        let start = text.floor_char_boundary(span.start);
        let (number, line_start) = file.line_of(start);
        let line = text[line_start..].split(['\r', '\n']).next().unwrap_or_default();
        let within = |offset: usize| line.floor_char_boundary(offset.max(start) - line_start);
        let location = Location {
            file: file.path.clone(),
            line: number,
            column: text[line_start..start].trim_start_matches('\u{feff}').chars().count() + 1,
        };
        Self {
            message: message.into(),
            location: Some(location),
            excerpt: Some((line.to_owned(), within(start)..within(span.end))),
        }
    }

    /// The place and the message on one line.
    pub fn one_line(&self) -> String {
        let place = self.location.as_ref().map(|location| format!("{location}: "));
        place.unwrap_or_default() + &self.message
    }

    /// Draws the message over its line as a compiler does, headed by `kind`, such as `broken`.
    pub fn draw(&self, kind: Option<&str>) -> String {
        let title = Level::ERROR.with_name(kind).primary_title(&self.message);
        let mut group = Group::with_title(title);
        if let (Some(location), Some((line, underlined))) = (&self.location, &self.excerpt) {
            let is_long = line.replace('\t', "    ").len() + GUTTER > COLUMNS;
            let end = if is_long { underlined.start + UNDERLINED } else { underlined.end };
            let underlined = underlined.start..line.floor_char_boundary(end.min(underlined.end));
            let snippet = Snippet::source(line)
                .line_start(location.line)
                .path(location.file.to_string_lossy())
                .annotation(AnnotationKind::Primary.span(underlined));
            group = group.element(snippet);
        }
        Renderer::plain().term_width(COLUMNS).render(&[group])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.draw(None))
    }
}

impl std::error::Error for Diagnostic {}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file.display(), self.line, self.column)
    }
}
