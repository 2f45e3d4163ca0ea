//! Finds the names in a declaration that stand for something outside it.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::declarations::declared_name;
use super::imports::path_at;
use super::tokens::{Groups, Tokens, is_word, unquoted};
use crate::Diagnostic;

/// Attributes whose arguments are words of their own, and not expressions.
const WORDED: [&str; 4] = ["builtin", "interpolate", "diagnostic", "early_depth_test"];

/// A name or a path that is not a local one. Keywords and built-in names are among them.
pub(super) struct Reference {
    pub(super) span: Range<usize>,
    pub(super) path: Vec<Rc<str>>,
}

/// The bytes over which each parameter and local name is in scope, in order and apart.
#[derive(Default)]
pub(super) struct Locals(HashMap<String, Vec<Range<usize>>>);

impl Locals {
    /// Whether a local would take the place of a global with this name.
    pub(super) fn hides(&self, name: &str, offset: usize) -> bool {
        let Some(scopes) = self.0.get(name) else { return false };
        let after = scopes.partition_point(|scope| scope.start <= offset);
        scopes[..after].last().is_some_and(|scope| scope.contains(&offset))
    }

    fn declare(&mut self, name: &str, scope: Range<usize>) {
        // Scopes nest, so one that starts within another adds nothing.
        if !self.hides(name, scope.start) {
            self.0.entry(name.to_owned()).or_default().push(scope);
        }
    }
}

/// Scans the declaration in `run`, whose keyword is at `keyword`, less the `dropped` runs.
pub(super) fn scan(
    tokens: &Tokens,
    groups: &Groups,
    run: Range<usize>,
    keyword: usize,
    dropped: &[Range<usize>],
) -> Result<(Vec<Reference>, Locals), Diagnostic> {
    let kind = tokens.get(keyword);
    let body = if kind == "fn" { groups.find(tokens, keyword, &["{"]) } else { run.end };
    let dropped: HashMap<usize, usize> = dropped.iter().map(|run| (run.start, run.end)).collect();
    let (mut references, mut locals) = (Vec::new(), Locals::default());
    // For each open bracket, the index at which the names declared in it go out of scope.
    let mut scope_ends = Vec::new();
    // A local is in scope only after its own statement.
    let mut declared = None;
    let mut at = run.start;
    while at < run.end {
        let token = tokens.get(at);
        let is_typed = tokens.get(at + 1) == ":" && !tokens.is_pair(at + 1, "::");
        let mut next = at + 1;
        match token {
            _ if dropped.contains_key(&at) => next = dropped[&at],
            "(" if tokens.before(at) == "for" => {
                scope_ends.push(groups.after(groups.find(tokens, groups.after(at), &["{", "for"])));
            }
            "(" | "[" | "{" => scope_ends.push(groups.after(at)),
            ")" | "]" | "}" => drop(scope_ends.pop()),
            ";" => {
                if let (Some(name), Some(end)) = (declared.take(), scope_ends.last()) {
                    locals.declare(name, tokens.start(at)..tokens.start(*end));
                }
            }
            "@" if WORDED.contains(&tokens.get(at + 1)) => {
                next = groups.after_attribute(tokens, at)
            }
            "@" | "." if is_word(tokens.get(at + 1)) => next = at + 2,
            "const_assert" => {}
            _ if at == keyword => next = declared_name(tokens, at) + 1,
            "let" | "var" | "const" if is_word(tokens.get(declared_name(tokens, at))) => {
                next = declared_name(tokens, at) + 1;
                declared = Some(tokens.get(next - 1));
            }
            // In a body, a name before a colon is a `case`.
            _ if is_word(token) && is_typed && at < body => {
                locals.declare(token, tokens.start(body)..tokens.start(run.end));
            }
            _ if is_word(token) || unquoted(token).is_some() => {
                let path;
                (path, next) = path_at(tokens, at)?;
                if path.len() > 1 || !locals.hides(token, tokens.start(at)) {
                    references.push(Reference { span: tokens.span(at..next), path });
                }
            }
            _ => {}
        }
        at = next;
    }
    Ok((references, locals))
}
