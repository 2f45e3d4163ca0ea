//! A change to a shader, as replacements of runs of tokens.

use std::cmp::Reverse;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::token::Class;
use crate::tree::{Span, Tree};

#[derive(Clone, Default)]
pub struct Edit(Vec<(Span, String)>);

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self::default().and(span, text)
    }

    pub fn remove(spans: impl IntoIterator<Item = Span>) -> Self {
        Self(spans.into_iter().map(|span| (span, String::new())).collect())
    }

    pub fn and(mut self, span: Span, text: impl Into<String>) -> Self {
        self.0.push((span, text.into()));
        self
    }

    /// Also puts one text in place of each of some tokens.
    pub fn and_each(self, tokens: impl IntoIterator<Item = usize>, text: &str) -> Self {
        tokens.into_iter().fold(self, |edit, at| edit.and(at..at + 1, text))
    }

    /// Also removes a part of a list, with the separator after it or else the comma before it.
    pub fn and_without(self, tree: &Tree, part: &Span) -> Self {
        match (tree.before(part.start), tree.at(part.end)) {
            (_, "," | ";") => self.and(part.start..part.end + 1, ""),
            (",", _) => self.and(part.start - 1..part.end, ""),
            _ => self.and(part.clone(), ""),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The edited text of a span, not laid out. A replacement inside another is ignored.
    pub fn apply(&self, tree: &Tree, span: Span) -> String {
        let mut changes: Vec<_> = self.0.iter().filter(|it| span.contains(&it.0.start)).collect();
        changes.sort_by_key(|(span, _)| (span.start, !span.is_empty(), Reverse(span.end)));
        let (mut text, mut next) = (String::new(), span.start);
        let last = (span.end..span.end, String::new());
        for (changed, new) in changes.into_iter().chain([&last]) {
            if changed.start < next {
                continue;
            }
            for at in next..changed.start {
                text += tree.at(at);
                text.push(if tree.is(at, Class::Directive) { '\n' } else { ' ' });
            }
            text += new;
            text.push(' ');
            next = changed.end;
        }
        text
    }

    /// Recognises the same edit after distant parts of the shader have changed.
    pub fn fingerprint(&self, tree: &Tree) -> u64 {
        let mut hasher = DefaultHasher::new();
        for (span, new) in &self.0 {
            (span.start.saturating_sub(2)..span.end + 1)
                .for_each(|at| tree.at(at).hash(&mut hasher));
            new.hash(&mut hasher);
        }
        hasher.finish()
    }
}
