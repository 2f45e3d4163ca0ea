//! Splits GLSL into tokens.

use std::ops::Range;

/// The sort of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A name or a keyword.
    Word,
    /// A literal number, with its exponent and suffix.
    Number,
    /// An operator, a bracket, or any other character.
    Symbol,
}

/// One token of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    /// Its sort.
    pub kind: Kind,
    /// Its first byte.
    pub start: usize,
    /// The byte after its last.
    pub end: usize,
}

impl Token {
    /// Its bytes.
    pub fn span(self) -> Range<usize> {
        self.start..self.end
    }

    /// Its part of the text that it was read from.
    pub fn text(self, text: &str) -> &str {
        &text[self.span()]
    }
}

/// Operators of more than one character, the longest first.
const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=", "^=", "##",
];

/// Binary operators, from the loosest to the tightest. Assignments and `?:` are below them all.
const LEVELS: [&[&str]; 11] = [
    &["||"],
    &["^^"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// How tightly a binary operator binds, from 0 to 10.
pub fn binding(operator: &str) -> Option<u8> {
    (0..).zip(LEVELS).find_map(|(level, operators)| operators.contains(&operator).then_some(level))
}

/// The tokens of a text, without its comments. A comment that is never closed is the token `/*`.
pub fn tokens(text: &str) -> impl Iterator<Item = Token> + '_ {
    with_line_breaks(text).filter(|token| token.text(text) != "\n")
}

/// As [`tokens`], with a token for each line break outside a comment, which ends a directive.
pub(crate) fn with_line_breaks(text: &str) -> impl Iterator<Item = Token> + '_ {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &text[at..]);
            let (kind, length) = match rest.as_bytes() {
                [] => return None,
                [b' ' | b'\t' | b'\r' | 0x0b | 0x0c, ..] => (None, 1),
                [b'/', b'/', ..] => (None, rest.find('\n').unwrap_or(rest.len())),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(end) => (None, end + 4),
                    None => {
                        at = text.len();
                        return Some(Token { kind: Kind::Symbol, start, end: start + 2 });
                    }
                },
                [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Some(Kind::Number), number(rest)),
                [first, ..] if is_in_word(*first) => {
                    (Some(Kind::Word), rest.bytes().take_while(|&byte| is_in_word(byte)).count())
                }
                _ => {
                    let operator = OPERATORS.iter().find(|operator| rest.starts_with(**operator));
                    (Some(Kind::Symbol), operator.map_or(rest.ceil_char_boundary(1), |x| x.len()))
                }
            };
            at += length;
            if let Some(kind) = kind {
                return Some(Token { kind, start, end: at });
            }
        }
    })
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The length of the number that starts a text.
fn number(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let continues = |&at: &usize| match bytes[at] {
        b'+' | b'-' => !is_hex && matches!(bytes[at - 1], b'e' | b'E'),
        byte => is_in_word(byte) || byte == b'.',
    };
    (0..bytes.len()).take_while(continues).count()
}
