//! Finds an expression's operands in its text.
//!
//! naga keeps one span for each value, where it is defined, and none for its uses.

use std::ops::Range;

use fp64_lab_source::{is_word_character, wgsl_tokens};

/// A stretch of text as tokens, without its comments.
pub struct Tokens<'t> {
    text: &'t str,
    /// Each token, and how many brackets and templates are around it.
    tokens: Vec<(Range<usize>, usize)>,
}

fn takes_template(name: &str) -> bool {
    let is_shape = |stem, length| {
        let size = name.strip_prefix(stem).filter(|size| size.len() == length);
        size.is_some_and(|size| size.chars().all(|c| "234x".contains(c)))
    };
    matches!(name, "array" | "bitcast") || is_shape("vec", 1) || is_shape("mat", 3)
}

/// How often a text has a name outside its comments.
pub fn mentions(text: &str, name: &str) -> usize {
    if text.contains(name) {
        wgsl_tokens(text).filter(|(_, token)| *token == name).count()
    } else {
        0
    }
}

impl<'t> Tokens<'t> {
    /// The tokens of an expression or an assignment.
    pub fn new(text: &'t str, span: Range<usize>) -> Self {
        let mut tokens: Vec<(Range<usize>, usize)> = Vec::new();
        let (mut open, mut previous) = (Vec::new(), "");
        for (at, word) in wgsl_tokens(&text[span.clone()]).filter(|(_, word)| *word != ";") {
            let (start, outside) = (span.start + at, open.len());
            match word {
                "(" | "[" => open.push(word),
                "<" if takes_template(previous) => open.push(word),
                ")" | "]" => drop(open.pop()),
                ">" => drop(open.pop_if(|last| *last == "<")),
                _ => {}
            }
            let joins = word == "=" && previous.starts_with(|c| "+-*/%<>=!".contains(c));
            match tokens.last_mut().filter(|(last, _)| joins && last.end == start) {
                Some((operator, _)) => operator.end += 1,
                None => tokens.push((start..start + word.len(), outside.max(open.len()))),
            }
            previous = word;
        }
        Self { text, tokens }
    }

    /// The tokens on one line, with a space for whatever parted them.
    pub fn on_one_line(&self) -> String {
        let spaced = (0..self.tokens.len()).flat_map(|index| {
            let is_apart = index > 0 && self.tokens[index - 1].0.end < self.tokens[index].0.start;
            [if is_apart { " " } else { "" }, self.word(index)]
        });
        spaced.collect()
    }

    fn word(&self, index: usize) -> &'t str {
        &self.text[self.tokens[index].0.clone()]
    }

    fn span(&self, tokens: Range<usize>) -> Option<Range<usize>> {
        let tokens = self.tokens.get(tokens)?;
        Some(tokens.first()?.0.start..tokens.last()?.0.end)
    }

    /// The left operand, the operator and the right operand, at the last outermost `operator`.
    pub fn split(&self, operator: &str) -> Option<[Range<usize>; 3]> {
        let follows_operand = |index: usize| {
            self.word(index - 1).ends_with(|c| is_word_character(c) || matches!(c, ')' | ']' | '.'))
        };
        let at = (1..self.tokens.len()).rfind(|&index| {
            self.tokens[index].1 == 0 && self.word(index) == operator && follows_operand(index)
        })?;
        Some([self.span(0..at)?, self.span(at..at + 1)?, self.span(at + 1..self.tokens.len())?])
    }

    /// The arguments, if this is a call.
    pub fn arguments(&self) -> Option<Vec<Range<usize>>> {
        let last = self.tokens.len().checked_sub(1).filter(|&last| self.word(last) == ")")?;
        let is_at = |index: usize, word| self.tokens[index].1 == 1 && self.word(index) == word;
        let open = (1..last).find(|&index| is_at(index, "("))?;
        let commas = (open..last).filter(|&index| is_at(index, ","));
        let cuts: Vec<usize> = [open].into_iter().chain(commas).chain([last]).collect();
        Some(cuts.windows(2).filter_map(|cut| self.span(cut[0] + 1..cut[1])).collect())
    }

    /// Whether it calls anything, and so may not be written twice.
    pub fn has_call(&self) -> bool {
        (1..self.tokens.len()).any(|index| {
            self.word(index) == "("
                && self.word(index - 1).ends_with(|c| is_word_character(c) || c == '>')
        })
    }

    /// Whether it needs brackets to be an operand.
    pub fn has_operator(&self) -> bool {
        ["+", "-", "*", "/", "%", "?", "=", "+=", "-=", "*=", "/="]
            .iter()
            .any(|operator| self.split(operator).is_some())
    }
}

/// The end of the call that starts at a byte. naga's span for a built-in covers only its name.
pub fn call_end(text: &str, start: usize) -> Option<usize> {
    let mut depth = 0;
    let mut statement = wgsl_tokens(&text[start..]).take_while(|(_, x)| !matches!(*x, ";" | "{"));
    let (close, _) = statement.find(|&(_, token)| {
        depth += i32::from(token == "(") - i32::from(token == ")");
        token == ")" && depth == 0
    })?;
    Some(start + close + 1)
}

/// The brackets around a span, if they only group it.
pub fn grouping_brackets(text: &str, span: &Range<usize>) -> Option<Range<usize>> {
    let before = text[..span.start].trim_end_matches(' ').strip_suffix('(')?;
    let after = text[span.end..].trim_start_matches(' ').strip_prefix(')')?;
    let groups = before.trim_end_matches(' ').ends_with(['=', '+', '-', '*', '(', ','])
        || before.ends_with(" / ")
        || before.ends_with(" return ");
    groups.then_some(before.len()..text.len() - after.len())
}
