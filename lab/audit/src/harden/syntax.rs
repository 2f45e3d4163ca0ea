//! Finds an expression's operands in its text.
//!
//! naga keeps one span for each value, where it is defined, and none for its uses.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// A line comment, a number, a name, an operator of two characters, or any one character.
#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"//[^\n]*|/\*|\*/|0[xX][0-9a-fA-F.]+(?:[pP][+-]?[0-9]+)?[fhiu]?",
        r"|\.?[0-9][0-9.]*(?:[eE][+-]?[0-9]+)?[fhiu]?|[A-Za-z0-9_[^\x00-\x7f]]+|[-+*/%<>=!]=|[^ \t\n]",
    ))
    .unwrap()
});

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

pub fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str, span: Range<usize>) -> Self {
        let (mut tokens, mut open, mut comments) = (Vec::new(), Vec::new(), 0_usize);
        let mut previous = "";
        for token in TOKEN.find_iter(&text[span.clone()]) {
            let outside = open.len();
            match token.as_str() {
                "/*" => comments += 1,
                "*/" if comments > 0 => comments -= 1,
                word if comments > 0 || word.starts_with("//") || word == ";" => {}
                word => {
                    match word {
                        "(" | "[" => open.push(word),
                        "<" if takes_template(previous) => open.push(word),
                        ")" | "]" => drop(open.pop()),
                        ">" => drop(open.pop_if(|last| *last == "<")),
                        _ => {}
                    }
                    let range = span.start + token.start()..span.start + token.end();
                    tokens.push((range, outside.max(open.len())));
                    previous = word;
                }
            }
        }
        Self { text, tokens }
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
            self.word(index - 1).ends_with(|c| is_name_character(c) || matches!(c, ')' | ']' | '.'))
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
                && self.word(index - 1).ends_with(|c| is_name_character(c) || c == '>')
        })
    }

    /// Whether it needs brackets to be an operand.
    pub fn has_operator(&self) -> bool {
        ["+", "-", "*", "/", "%"].iter().any(|operator| self.split(operator).is_some())
    }
}

/// The call that starts at a byte. naga's span for a built-in covers only its name.
pub fn whole_call(text: &str, start: usize) -> Option<Range<usize>> {
    let mut semicolons = text[start..].match_indices([';', '{']).map(|(at, _)| start + at);
    semicolons.find_map(|end| {
        let statement = Tokens::new(text, start..end);
        let closes =
            |&index: &usize| statement.tokens[index].1 == 1 && statement.word(index) == ")";
        statement.span(0..(0..statement.tokens.len()).find(closes)? + 1)
    })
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
