//! Reads the tree of paths in an `#import` of naga_oil or an `import` of WESL.

use std::ops::Range;
use std::rc::Rc;

use super::tokens::{Tokens, is_word, unquoted};
use crate::{Diagnostic, Source};

/// The most names in one path.
const MAX_SEGMENTS: usize = 32;

/// One name that a module imports.
pub(super) struct Import {
    /// What the module calls it, or `*` for all of another module's names.
    pub(super) name: String,
    /// The module or item that it stands for.
    pub(super) path: Vec<Rc<str>>,
    /// The end of its path as it is written, for messages.
    pub(super) site: Source,
}

/// A path such as `a::b::c` that starts at a token, and the index after it.
pub(super) fn path_at(tokens: &Tokens, start: usize) -> Result<(Vec<Rc<str>>, usize), Diagnostic> {
    let (mut path, mut at) = (vec![Rc::from(tokens.get(start))], start + 1);
    while tokens.is_pair(at, "::") && is_word(tokens.get(at + 2)) {
        path.push(tokens.get(at + 2).into());
        at += 3;
    }
    check_length(tokens, start, path.len())?;
    Ok((path, at))
}

fn check_length(tokens: &Tokens, at: usize, segments: usize) -> Result<(), Diagnostic> {
    let message = || format!("this path is longer than the limit of {MAX_SEGMENTS} names");
    if segments > MAX_SEGMENTS { Err(tokens.error(at..at + 1, message())) } else { Ok(()) }
}

/// The imports in the tokens that follow the keyword.
pub(super) fn parse(tokens: &Tokens, run: Range<usize>) -> Result<Vec<Import>, Diagnostic> {
    let token = |at: usize| if at < run.end { tokens.get(at) } else { "" };
    let expected = |at: usize, what: &str| {
        let at = at.min(run.end - 1);
        tokens.error(at..at + 1, format!("expected {what} in this import"))
    };
    // Each open brace holds the length that the prefix had before it.
    let (mut imports, mut prefix, mut braces) = (Vec::new(), Vec::new(), Vec::new());
    let mut at = run.start;
    loop {
        let (start, outer) = (at, prefix.len());
        if is_word(token(at)) || unquoted(token(at)).is_some() {
            let (path, end) = path_at(tokens, at)?;
            prefix.extend(path);
            check_length(tokens, start, prefix.len())?;
            at = if end < run.end && tokens.is_pair(end, "::") { end + 2 } else { end };
        }
        let is_whole = at > start && token(at - 1) != ":";
        let name = match token(at) {
            "{" if !is_whole => {
                braces.push(outer);
                at += 1;
                continue;
            }
            "*" if !is_whole && !prefix.is_empty() => {
                at += 1;
                "*"
            }
            "as" if is_whole && is_word(token(at + 1)) => {
                at += 2;
                token(at - 1)
            }
            // naga_oil's older form, `#import module first, second`.
            item if is_whole && is_word(item) && item != "as" && start == run.start => continue,
            _ if is_whole => token(at - 1),
            _ => return Err(expected(at, "a name")),
        };
        let site = tokens.source.slice(tokens.span(start..at));
        imports.push(Import { name: name.to_owned(), path: prefix.clone(), site });
        prefix.truncate(outer);
        let mut has_comma = false;
        while matches!(token(at), "," | "}") {
            has_comma = token(at) == ",";
            if !has_comma {
                prefix.truncate(braces.pop().ok_or_else(|| expected(at, "no `}`"))?);
            }
            at += 1;
        }
        match token(at) {
            "" | ";" if !braces.is_empty() => return Err(expected(at, "`}`")),
            "" | ";" if at + 1 >= run.end => return Ok(imports),
            _ if has_comma => {}
            _ => return Err(expected(at, "`,` or the end")),
        }
    }
}
