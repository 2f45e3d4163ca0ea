//! `#if`, `#ifdef`, `#ifndef`, `#elif`, `#else` and `#endif`, with luma.gl's meaning.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::condition::{self, DirectiveError};
use crate::defines::{is_name, is_name_character};
use crate::{Defines, Diagnostic, Source, nearest};

/// Splits a directive line into its keyword and its argument, less any comment.
fn directive(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start();
    let (keyword, argument) =
        rest.split_at(rest.find(|c| !is_name_character(c)).unwrap_or(rest.len()));
    let comment = [argument.find("//"), argument.find("/*")].into_iter().flatten().min();
    let known = ["if", "ifdef", "ifndef", "elif", "else", "endif"].contains(&keyword);
    known.then(|| (keyword, argument[..comment.unwrap_or(argument.len())].trim()))
}

/// An `#if` that has not met its `#endif`.
struct Conditional {
    opened_at: Range<usize>,
    /// No later branch can be taken: one was, or the whole conditional is in a dead one.
    settled: bool,
    active: bool,
    seen_else: bool,
}

impl Source {
    /// The defines that no condition tests. A misspelt one would silently select other code than
    /// the user meant, so it is an error.
    pub fn idle_defines(&self, defines: &Defines) -> Result<Vec<String>, Diagnostic> {
        let tested = self.tested_names();
        let unset = || tested.iter().filter(|name| defines.text(name).is_none());
        let check = |name: &str| match nearest(name, unset()) {
            Some(meant) => Err(format!("no condition tests `{name}`; did you mean `{meant}`?")),
            None => Ok(name.to_owned()),
        };
        let idle = defines.names().filter(|name| !tested.contains(name));
        idle.map(check).collect::<Result<_, _>>().map_err(Diagnostic::new)
    }

    /// The first `#elif`, `&&`, `||` or comparison, none of which luma.gl's own preprocessor has.
    pub(crate) fn beyond_luma(&self) -> Option<Diagnostic> {
        let mut start = 0;
        self.text().split_inclusive('\n').find_map(|line| {
            let span = start..start + line.len();
            start = span.end;
            let (keyword, argument) = directive(line)?;
            let what = match keyword {
                "elif" => "has no `#elif`, and would keep this line as code",
                "if" if argument.contains(['&', '|', '<', '>', '=']) => {
                    "would refuse this condition"
                }
                _ => return None,
            };
            Some(self.diagnostic(Some(span), format!("luma.gl's own preprocessor {what}")))
        })
    }

    /// The names that any condition tests, in live and dead branches alike.
    pub fn tested_names(&self) -> BTreeSet<&str> {
        let conditions = self.text().lines().filter_map(directive).map(|(_, argument)| argument);
        conditions.flat_map(|condition| condition.split(|c| !is_name_character(c))).collect()
    }

    /// Drops the directives and the branches that `defines` rule out.
    pub fn preprocess(&self, defines: &Defines) -> Result<Self, Diagnostic> {
        let mut kept = Self::default();
        let mut open = Conditionals::default();
        let mut run_start = 0;
        let mut end = 0;
        for line in self.text().split_inclusive('\n') {
            let span = end..end + line.len();
            end = span.end;
            let Some((keyword, argument)) = directive(line) else { continue };
            if open.is_active() {
                kept.copy(self, run_start..span.start);
            }
            run_start = span.end;
            holds(keyword, argument, defines)
                .and_then(|holds| open.follow(keyword, holds, span.clone()))
                .map_err(|error| self.diagnostic(Some(span), error.to_string()))?;
        }
        open.finish(self)?;
        kept.copy(self, run_start..end);
        Ok(kept)
    }
}

fn holds(keyword: &str, argument: &str, defines: &Defines) -> Result<bool, DirectiveError> {
    let is_set = || match is_name(argument) {
        true => Ok(condition::value_of(argument, defines)? != 0.0),
        false => Err(DirectiveError::NeedsName(keyword.to_owned())),
    };
    match keyword {
        "ifdef" => is_set(),
        "ifndef" => Ok(!is_set()?),
        "if" | "elif" => condition::evaluate(argument, defines),
        _ if !argument.is_empty() => Err(DirectiveError::HasArgument(keyword.to_owned())),
        _ => Ok(true),
    }
}

/// The `#if`s around a line, outermost first.
#[derive(Default)]
pub(crate) struct Conditionals(Vec<Conditional>);

impl Conditionals {
    /// Whether the line is kept.
    pub(crate) fn is_active(&self) -> bool {
        self.0.last().is_none_or(|innermost| innermost.active)
    }

    /// Whether the condition of such a directive would decide anything here.
    pub(crate) fn awaits(&self, keyword: &str) -> bool {
        match keyword.starts_with("if") {
            true => self.is_active(),
            false => self.0.last().is_some_and(|innermost| !innermost.settled),
        }
    }

    /// Follows the directive at `span`, whose own condition `holds` or not.
    pub(crate) fn follow(
        &mut self,
        keyword: &str,
        holds: bool,
        span: Range<usize>,
    ) -> Result<(), DirectiveError> {
        if keyword.starts_with("if") {
            let settled = !self.is_active();
            self.0.push(Conditional { opened_at: span, settled, active: false, seen_else: false });
        }
        let innermost =
            self.0.last_mut().ok_or_else(|| DirectiveError::Unopened(keyword.to_owned()))?;
        if keyword == "endif" {
            self.0.pop();
        } else if innermost.seen_else {
            return Err(DirectiveError::AfterElse(keyword.to_owned()));
        } else {
            innermost.seen_else = keyword == "else";
            innermost.active = holds && !innermost.settled;
            innermost.settled |= holds;
        }
        Ok(())
    }

    /// Refuses a source that ends within a conditional.
    pub(crate) fn finish(mut self, source: &Source) -> Result<(), Diagnostic> {
        let unclosed = self.0.pop().map(|unclosed| unclosed.opened_at);
        unclosed.map_or(Ok(()), |span| Err(source.diagnostic(Some(span), "this has no `#endif`")))
    }
}
