//! Carries edits of a source back to the files that it was put together from.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::script::is_javascript;
use crate::script_tokens::tokenize;
use crate::{Source, is_word_character};

/// A span of a text, and what replaces it.
pub type Edit = (Range<usize>, String);

/// An edit of one of the user's files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewrite {
    /// The file, as it was opened.
    pub file: PathBuf,
    /// Its bytes that go.
    pub span: Range<usize>,
    /// The shader text that takes their place, with LF line ends and no escapes.
    pub text: String,
}

impl Source {
    /// The edits of files that make these edits of the text, which must be in order and apart.
    ///
    /// Text that stands for something else, as a macro's expansion does, is written out where an edit
    /// falls inside it. `None` if some edit has no one place in a file.
    pub fn rewrites(&self, edits: &[Edit]) -> Option<Vec<Rewrite>> {
        let mut groups: Vec<(Range<usize>, Vec<&Edit>)> = Vec::new();
        for edit in edits {
            let span = self.widened(edit);
            match groups.last_mut() {
                Some((last, members)) if span.start < last.end => {
                    last.end = last.end.max(span.end);
                    members.push(edit);
                }
                _ => groups.push((span, vec![edit])),
            }
        }
        let rewrite = |(span, members): (Range<usize>, Vec<&Edit>)| {
            let within = |(part, text): &Edit| {
                (part.start - span.start..part.end - span.start, text.clone())
            };
            let edited = self.slice(span.clone()).replaced(members.into_iter().map(within));
            if span.is_empty() {
                return self.insertion(span.start, edited.text());
            }
            let (file, span) = self.written(span)?;
            Some(Rewrite { file: file.to_owned(), span, text: edited.text().to_owned() })
        };
        groups.into_iter().map(rewrite).collect()
    }

    /// An edit's span, with all of any stand-in that it would cut or run into.
    fn widened(&self, (span, text): &Edit) -> Range<usize> {
        let cut = |at: usize| self.stand_in_at(at).filter(|whole| whole.start < at);
        let joined = self.stand_in_at(span.end).filter(|_| text.ends_with(is_word_character));
        let end = cut(span.end).or(joined).map_or(span.end, |whole| whole.end);
        cut(span.start).map_or(span.start, |whole| whole.start)..end
    }

    /// Where text goes that opens or closes brackets between two tokens.
    fn insertion(&self, at: usize, text: &str) -> Option<Rewrite> {
        let last = self.text()[..at].trim_end().len().checked_sub(1)?;
        let next = self.text().len() - self.text()[at..].trim_start().len();
        let (before, after) = (self.written(last..last + 1)?, self.origin(next)?);
        let between = self.file_text(last).and_then(|file| file.get(before.1.end..after.1));
        // Brackets around a spliced value belong to the string that it is spliced into.
        let is_one_string = before.0 == after.0
            && between.is_some_and(|gap| !gap.contains(['`', '"', '\'']) && !gap.contains("${"));
        let (file, offset, space) = match (text.starts_with(')'), is_one_string) {
            (true, true) => (before.0, before.1.end, ""),
            (false, false) => (before.0, before.1.end, " "),
            _ => (after.0, after.1, ""),
        };
        let text = format!("{space}{text}");
        Some(Rewrite { file: file.to_owned(), span: offset..offset, text })
    }

    /// The text with rewrites of its files made, unless one is of a part that it does not hold.
    pub fn rewritten(&self, rewrites: &[Rewrite]) -> Option<Self> {
        let edit = |Rewrite { file, span, text }: &Rewrite| {
            let span = self.offset_of(file, span.start)?..self.offset_of(file, span.end)?;
            (span.start <= span.end).then(|| (span, text.clone()))
        };
        let mut edits: Vec<Edit> = rewrites.iter().map(edit).collect::<Option<_>>()?;
        edits.sort_by_key(|(span, _)| (span.start, span.end));
        let are_apart = edits.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start);
        are_apart.then(|| self.replaced(edits))
    }
}

/// A file's text with its rewrites made, in its own line ends and its strings' own escapes.
///
/// `None` if two overlap, as when a string that is spliced twice would be edited in two ways.
pub fn rewrite_file(path: &Path, original: &str, rewrites: &[Rewrite]) -> Option<String> {
    let mut own: Vec<&Rewrite> = rewrites.iter().filter(|edit| edit.file == path).collect();
    own.sort_by_key(|edit| (edit.span.start, edit.span.end));
    let tokens = if is_javascript(path) { tokenize(original) } else { Vec::new() };
    let (mut edited, mut copied) = (String::new(), 0);
    for Rewrite { span, text, .. } in own {
        let around = tokens[..tokens.partition_point(|token| token.span.start < span.start)].last();
        let opening = around.and_then(|token| original[token.span.start..].chars().next());
        edited += original.get(copied..span.start)?;
        edited += &match opening {
            Some(quote @ ('"' | '\'')) => {
                text.replace(quote, &format!("\\{quote}")).replace('\n', "\\n")
            }
            _ => text.replace('\n', line_end_near(original, span.start)),
        };
        copied = span.end;
    }
    Some(edited + original.get(copied..)?)
}

/// How the line before a byte ends, or else the first line.
fn line_end_near(text: &str, at: usize) -> &'static str {
    let end = text[..at].rfind(['\r', '\n']).or_else(|| text.find(['\r', '\n']));
    match end.map(|end| text.split_at(end)) {
        Some((line, rest)) if line.ends_with('\r') || rest.starts_with("\r\n") => "\r\n",
        Some((_, rest)) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}
