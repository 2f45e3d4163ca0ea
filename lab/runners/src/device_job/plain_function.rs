//! Turns an entry point into a function that other code may call.

use std::ops::Range;

use fp64_lab_kernel::Stage;
use fp64_lab_source::wgsl_tokens;

/// A shader in which one entry point has lost the attributes that made it one.
pub(super) struct PlainFunction<'a> {
    pub(super) source: String,
    /// The attributes that each parameter had, and its type.
    pub(super) parameters: Vec<(&'a str, &'a str)>,
}

struct Tokens<'a> {
    text: &'a str,
    list: Vec<(usize, &'a str)>,
}

impl<'a> Tokens<'a> {
    fn get(&self, index: usize) -> Option<&'a str> {
        self.list.get(index).map(|(_, token)| *token)
    }

    /// The bytes of some tokens, with the comments and blankspace after each.
    fn span(&self, tokens: Range<usize>) -> Range<usize> {
        let start = |index| self.list.get(index).map_or(self.text.len(), |(at, _)| *at);
        start(tokens.start)..start(tokens.end)
    }

    /// The token after the one at `index`, or after its match if it opens round brackets.
    fn after(&self, mut index: usize) -> Option<usize> {
        let mut depth = 0;
        loop {
            depth += i32::from(self.get(index)? == "(") - i32::from(self.get(index)? == ")");
            index += 1;
            if depth <= 0 {
                return Some(index);
            }
        }
    }

    /// The attributes that start at a token, which may be none.
    fn attributes(&self, start: usize) -> Option<Range<usize>> {
        let mut end = start;
        while self.get(end)? == "@" {
            end = if self.get(end + 2)? == "(" { self.after(end + 2)? } else { end + 2 };
        }
        Some(start..end)
    }

    /// The token after a parameter's type. No type that enters a stage has a comparison in it.
    fn type_end(&self, mut index: usize) -> Option<usize> {
        let mut depth = 0;
        loop {
            match self.get(index)? {
                "," | ")" if depth == 0 => return Some(index),
                "<" => depth += 1,
                ">" => depth -= 1,
                _ => {}
            }
            index = self.after(index)?;
        }
    }
}

impl<'a> PlainFunction<'a> {
    /// `None` if `text` has no entry point of that name and stage.
    pub(super) fn new(text: &'a str, name: &str, stage: Stage) -> Option<Self> {
        let tokens = Tokens { text, list: wgsl_tokens(text).collect() };
        let is_pair = |at, pair: [&str; 2]| [tokens.get(at), tokens.get(at + 1)] == pair.map(Some);
        let keyword = (0..tokens.list.len()).find(|at| is_pair(*at, ["fn", name]))?;
        let stage = (0..keyword).rfind(|at| is_pair(*at, ["@", &stage.to_string()]))?;
        let (mut removed, mut parameters) = (Vec::new(), Vec::new());
        removed.push(stage..stage + 2);
        let mut at = keyword + ["fn", name, "("].len();
        while tokens.get(at)? != ")" {
            let attributes = tokens.attributes(at)?;
            let type_start = attributes.end + ["name", ":"].len();
            let end = tokens.type_end(type_start)?;
            let [written, ty] = [attributes.clone(), type_start..end].map(|own| tokens.span(own));
            parameters.push((&text[written], &text[ty]));
            removed.push(attributes);
            at = end + usize::from(tokens.get(end)? == ",");
        }
        removed.push(tokens.attributes(at + [")", "-", ">"].len())?);
        let mut source = text.to_owned();
        for attributes in removed.into_iter().rev() {
            source.replace_range(tokens.span(attributes), " ");
        }
        Some(Self { source, parameters })
    }
}
