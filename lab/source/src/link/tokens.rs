//! A module's tokens, with look-ahead and matched brackets.

use std::ops::Range;

use crate::{Diagnostic, Source, wgsl_tokens};

/// WGSL's tokens, and quoted paths. Indices past the end hold an empty token.
pub(super) struct Tokens<'a> {
    pub(super) source: &'a Source,
    list: Vec<(usize, &'a str)>,
}

/// Whether a token is a name or a keyword.
pub(super) fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

/// What is between the quotes of a token such as `"shaders/util.wgsl"`.
pub(super) fn unquoted(token: &str) -> Option<&str> {
    token.strip_prefix('"')?.strip_suffix('"')
}

impl<'a> Tokens<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        let (text, mut list, mut from) = (source.text(), Vec::new(), 0);
        'scan: loop {
            for (at, token) in wgsl_tokens(&text[from..]) {
                let at = from + at;
                let end = (token == "\"").then(|| text[at + 1..].find(['"', '\n'])).flatten();
                if let Some(end) =
                    end.map(|end| at + 1 + end).filter(|end| &text[*end..=*end] == "\"")
                {
                    // The `//` of `"embedded://a.wgsl"` starts no comment, so the scan starts anew.
                    list.push((at, &text[at..=end]));
                    from = end + 1;
                    continue 'scan;
                }
                list.push((at, token));
            }
            return Self { source, list };
        }
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    pub(super) fn get(&self, index: usize) -> &'a str {
        self.list.get(index).map_or("", |(_, token)| token)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &'a str> {
        self.list.iter().map(|(_, token)| *token)
    }

    /// The token before one, which is empty at the start.
    pub(super) fn before(&self, index: usize) -> &'a str {
        index.checked_sub(1).map_or("", |index| self.get(index))
    }

    /// The byte at which a token starts.
    pub(super) fn start(&self, index: usize) -> usize {
        self.list.get(index).map_or(self.source.text().len(), |(at, _)| *at)
    }

    /// The bytes of a run of one or more tokens.
    pub(super) fn span(&self, run: Range<usize>) -> Range<usize> {
        self.start(run.start)..self.start(run.end - 1) + self.get(run.end - 1).len()
    }

    /// The blankspace and comments before a token.
    fn gap(&self, index: usize) -> &str {
        let start = if index == 0 { 0 } else { self.span(index - 1..index).end };
        &self.source.text()[start..self.start(index)]
    }

    pub(super) fn starts_line(&self, index: usize) -> bool {
        index == 0 || index >= self.len() || self.gap(index).contains('\n')
    }

    /// The index of the first token on a later line.
    pub(super) fn line_end(&self, index: usize) -> usize {
        (index + 1..self.len()).find(|next| self.starts_line(*next)).unwrap_or(self.len())
    }

    /// Whether two one-character tokens from here spell an operator such as `::`.
    pub(super) fn is_pair(&self, index: usize, pair: &str) -> bool {
        self.source.text()[self.start(index)..].starts_with(pair)
    }

    /// A run's text, less its comments.
    pub(super) fn spelt(&self, run: Range<usize>) -> String {
        let spaced = |index| [if self.gap(index).is_empty() { "" } else { " " }, self.get(index)];
        run.flat_map(spaced).collect::<String>().trim().to_owned()
    }

    /// A message that points at a run, or at the last token if the run is past the end.
    pub(super) fn error(&self, run: Range<usize>, message: impl Into<String>) -> Diagnostic {
        let start = run.start.min(self.len().saturating_sub(1));
        self.source.diagnostic(Some(self.span(start..run.end.max(start + 1))), message)
    }
}

/// For each token, the one after it or, if it opens a bracket, the one after that closes.
pub(super) struct Groups(Vec<usize>);

impl Groups {
    pub(super) fn new(tokens: &Tokens) -> Result<Self, Diagnostic> {
        let (mut ends, mut open) = (Vec::from_iter(1..=tokens.len()), Vec::new());
        let unclosed = |at: usize| {
            tokens.error(at..at + 1, format!("this `{}` is not closed", tokens.get(at)))
        };
        for (at, token) in tokens.all().enumerate() {
            match token {
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" => match open.pop().map(|opener| (opener, tokens.get(opener))) {
                    Some((opener, kind))
                        if matches!((kind, token), ("(", ")") | ("[", "]") | ("{", "}")) =>
                    {
                        ends[opener] = at + 1;
                    }
                    Some((opener, _)) => return Err(unclosed(opener)),
                    None => {
                        return Err(
                            tokens.error(at..at + 1, format!("this `{token}` closes nothing"))
                        );
                    }
                },
                _ => {}
            }
        }
        open.pop().map_or(Ok(Self(ends)), |opener| Err(unclosed(opener)))
    }

    /// The index after a token, and after all that it encloses.
    pub(super) fn after(&self, index: usize) -> usize {
        self.0.get(index).copied().unwrap_or(index + 1)
    }

    /// The first of `wanted` from here outside any bracket, or else the end of the enclosing one.
    pub(super) fn find(&self, tokens: &Tokens, mut index: usize, wanted: &[&str]) -> usize {
        let is_end = |token| matches!(token, "" | ")" | "]" | "}");
        while !is_end(tokens.get(index)) && !wanted.contains(&tokens.get(index)) {
            index = self.after(index);
        }
        index
    }

    /// The index after the attribute whose `@` is here.
    pub(super) fn after_attribute(&self, tokens: &Tokens, at: usize) -> usize {
        match (tokens.get(at + 1), tokens.get(at + 2)) {
            // `@else` may stand before a statement such as `(*p).x = 1;`.
            ("else", _) => at + 2,
            (name, "(") if is_word(name) => self.after(at + 2),
            (name, _) if is_word(name) => at + 2,
            _ => at + 1,
        }
    }

    /// The attributes that start here, each as its run of tokens.
    pub(super) fn attributes(&self, tokens: &Tokens, mut at: usize) -> Vec<Range<usize>> {
        let next = || {
            let run = (tokens.get(at) == "@").then(|| at..self.after_attribute(tokens, at))?;
            at = run.end;
            Some(run)
        };
        std::iter::from_fn(next).collect()
    }
}
