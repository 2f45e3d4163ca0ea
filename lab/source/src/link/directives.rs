//! The `#` lines of naga_oil and Vello, and naga_oil's `#{NAME}`.

use std::ops::Range;

use super::files::{Files, MAX_DEPTH};
use super::imports::{self, Import};
use super::tokens::{Tokens, is_word};
use crate::condition::{self, DirectiveError};
use crate::defines::is_name;
use crate::preprocess::Conditionals;
use crate::{Defines, Diagnostic, MAX_BYTES, Source};

const CONDITIONS: [&str; 6] = ["if", "ifdef", "ifndef", "elif", "else", "endif"];
const OTHERS: [&str; 4] = ["import", "define_import_path", "define", "enable"];

/// A module with its `#` lines followed and gone.
#[derive(Default)]
pub(super) struct Followed {
    pub(super) source: Source,
    pub(super) imports: Vec<Import>,
}

/// The keyword of the directive whose `#` is this token.
fn keyword<'a>(tokens: &Tokens<'a>, at: usize) -> Option<&'a str> {
    let keyword = Some(tokens.get(at + 1)).filter(|_| tokens.get(at) == "#")?;
    let is_known = CONDITIONS.contains(&keyword) || OTHERS.contains(&keyword);
    // Vello takes an `#import` anywhere in a line.
    (is_known && (tokens.starts_line(at) || keyword == "import")).then_some(keyword)
}

/// What follows the keyword in each directive of one kind, in live and dead branches alike.
fn arguments(tokens: &Tokens, kind: &str) -> impl Iterator<Item = Range<usize>> {
    let starts = (0..tokens.len()).filter(move |at| keyword(tokens, *at) == Some(kind));
    starts.map(|at| at + 2..tokens.line_end(at + 1))
}

/// Whether a text has a `#` that luma.gl's conditions do not account for.
pub(super) fn are_beyond_conditions(tokens: &Tokens) -> bool {
    (0..tokens.len()).any(|at| match keyword(tokens, at) {
        Some("else") => !tokens.starts_line(at + 2) && tokens.get(at + 2).starts_with("if"),
        Some(keyword) => OTHERS.contains(&keyword),
        None => substitution(tokens, at).is_some() && tokens.get(at + 1) != "version",
    })
}

/// The path that a module's `#define_import_path` gives it.
pub(super) fn import_path(tokens: &Tokens) -> Option<String> {
    arguments(tokens, "define_import_path").last().map(|run| tokens.spelt(run))
}

/// The definitions of a file's `#define` lines. naga_oil takes them all, even in a dead branch.
pub(super) fn own_defines(tokens: &Tokens) -> Result<Defines, Diagnostic> {
    let entry = |run: Range<usize>| {
        let (name, value) = (tokens.get(run.start), tokens.spelt(run.start + 1..run.end));
        let is_one_word = is_name(value.trim_start_matches('-').replace('.', "").as_str());
        match value.as_str() {
            "" if !run.is_empty() && is_name(name) => Ok(name.to_owned()),
            _ if is_one_word && is_name(name) => Ok(format!("{name}={value}")),
            _ => Err(tokens.error(
                run.start - 2..run.end,
                "naga_oil's `#define` takes a name, and may give it an integer, `true` or `false`",
            )),
        }
    };
    let entries: Vec<String> = arguments(tokens, "define").map(entry).collect::<Result<_, _>>()?;
    Defines::try_from(entries).map_err(|why| Diagnostic::new(why.to_string()))
}

/// The name in the `#NAME`, `#{NAME}` or `##NAME##` that starts here, and the index after that.
fn substitution<'a>(tokens: &Tokens<'a>, at: usize) -> Option<(&'a str, usize)> {
    if tokens.get(at) != "#" {
        return None;
    }
    let (name, length) = match [1, 2, 3, 4].map(|ahead| tokens.get(at + ahead)) {
        ["#", name, "#", "#"] => (name, 5),
        ["{", name, "}", _] => (name, 4),
        // A line such as `#include` or `#endfi` is a wrong directive, not a use of a definition.
        [name, ..] if tokens.starts_line(at) && name.starts_with(char::is_lowercase) => {
            return None;
        }
        [name, ..] => (name, 2),
    };
    is_word(name).then_some((name, at + length))
}

/// Follows a module's directives. Vello's imports are spliced in, `depth` deep.
pub(super) fn follow(
    written: &Source,
    files: &mut Files,
    depth: usize,
) -> Result<Followed, Diagnostic> {
    let tokens = Tokens::new(written);
    let qualifiers = (0..tokens.len()).filter(|at| tokens.is_pair(at + 1, "::"));
    let qualifiers: std::collections::HashSet<&str> = qualifiers.map(|at| tokens.get(at)).collect();
    let (mut out, mut open) = (Followed::default(), Conditionals::default());
    let (mut at, mut copied) = (0, 0);
    while at < tokens.len() {
        if tokens.get(at) != "#" {
            at += 1;
            continue;
        }
        let is_live = open.is_active();
        if is_live {
            out.source.copy(written, copied..tokens.start(at));
        }
        let mut end = at + 1;
        match keyword(&tokens, at) {
            Some(keyword) if CONDITIONS.contains(&keyword) => {
                end = tokens.line_end(at + 1);
                branch(&tokens, at..end, &mut open, files)
                    .map_err(|error| tokens.error(at..end, error.to_string()))?;
            }
            _ if !is_live => {}
            // Without its `#`, Vello's line is WGSL's own directive.
            Some("enable") => {}
            Some("import") => {
                end = import_end(&tokens, at);
                let imports = imports::parse(&tokens, at + 2..end)?;
                match &imports[..] {
                    [Import { name, path, site }]
                        if path.len() == 1 && is_word(name) && !qualifiers.contains(&**name) =>
                    {
                        splice(&path[0], site, &mut out, files, depth)?;
                    }
                    _ => out.imports.extend(imports),
                }
            }
            Some("define") if written.is_imported(tokens.start(at)) => {
                return Err(tokens.error(at..at + 2, "an imported module cannot have a `#define`"));
            }
            Some(_) => end = tokens.line_end(at + 1),
            None => {
                let unknown = || {
                    let known = CONDITIONS.iter().chain(&OTHERS);
                    let hint = crate::did_you_mean(tokens.get(at + 1), known);
                    tokens.error(at..at + 2, format!("there is no such directive{hint}"))
                };
                let name;
                (name, end) = substitution(&tokens, at).ok_or_else(unknown)?;
                files.tested.insert(name.to_owned());
                // Only code that is reached needs a value, so a missing one is reported later.
                let marker = format!("\"#{name}\"");
                let value = files.defines.text(name).unwrap_or(&marker);
                out.source.stand_in(written, tokens.span(at..end), value);
            }
        }
        if out.source.text().len() > MAX_BYTES {
            return Err(tokens.error(at..end, super::too_long()));
        }
        (at, copied) = (end, tokens.span(at..end).end);
    }
    open.finish(written)?;
    out.source.copy(written, copied..written.text().len());
    Ok(out)
}

/// An `#import` ends with its line, unless a brace is still open.
fn import_end(tokens: &Tokens, start: usize) -> usize {
    let (mut depth, mut at) = (0_usize, start + 2);
    while at < tokens.len() && (depth > 0 || !tokens.starts_line(at)) && tokens.get(at) != "#" {
        depth += usize::from(tokens.get(at) == "{");
        depth = depth.saturating_sub(usize::from(tokens.get(at) == "}"));
        at += 1;
    }
    at
}

/// Follows one condition. naga_oil ignores what comes after the name, `#else` or `#endif`.
fn branch(
    tokens: &Tokens,
    line: Range<usize>,
    open: &mut Conditionals,
    files: &mut Files,
) -> Result<(), DirectiveError> {
    let word = |at: usize| if at < line.end { tokens.get(at) } else { "" };
    let mut at = line.start + 1;
    let is_chained = word(at) == "else" && matches!(word(at + 1), "if" | "ifdef" | "ifndef");
    at += usize::from(is_chained);
    let (test, argument) = (word(at), at + 1..line.end);
    let keyword = if is_chained { "elif" } else { test };
    let is_tested = |word: &&str| is_word(word) && !["true", "false", "defined"].contains(word);
    let names: Vec<&str> = match test {
        "ifdef" | "ifndef" if is_name(word(at + 1)) => vec![word(at + 1)],
        "ifdef" | "ifndef" => return Err(DirectiveError::NeedsName(test.to_owned())),
        "if" | "elif" => argument.clone().map(word).filter(is_tested).collect(),
        _ => Vec::new(),
    };
    files.tested.extend(names.iter().map(|name| (*name).to_owned()));
    let unset = names.iter().find(|name| files.defines.text(name).is_none());
    let holds = match (test, unset) {
        ("ifdef", _) => unset.is_none(),
        ("ifndef", _) => unset.is_some(),
        ("else" | "endif", _) => true,
        _ if !open.awaits(keyword) => false,
        // naga_oil refuses to compare a name that has no value, where luma.gl would take it as 0.
        (_, Some(name))
            if matches!(word(at + 2), "=" | "!" | "<" | ">") && word(at + 1) == *name =>
        {
            return Err(DirectiveError::NoValue((*name).to_owned()));
        }
        _ => condition::evaluate(&tokens.spelt(argument), &files.defines)?,
    };
    open.follow(keyword, holds, tokens.span(line))
}

/// Puts the text of Vello's `#import name` in its place, the first time that it is named.
fn splice(
    name: &str,
    site: &Source,
    out: &mut Followed,
    files: &mut Files,
    depth: usize,
) -> Result<(), Diagnostic> {
    if depth >= MAX_DEPTH {
        return Err(site.error(format!("imports nest past the limit of {MAX_DEPTH}")));
    }
    if let Some(written) = files.open_spliced(name, site)? {
        let inner = follow(&written, files, depth + 1)?;
        out.source.copy(&inner.source, 0..inner.source.text().len());
        out.source.end_line();
        out.imports.extend(inner.imports);
    }
    Ok(())
}
