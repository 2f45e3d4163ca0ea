//! Splits TypeScript or JavaScript far enough to find its top-level strings and imports.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// A name, a keyword or a number.
    Word,
    /// A quoted string or a template, with its quotes.
    Literal,
    Symbol,
}

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    pub(crate) span: Range<usize>,
    /// Inside no braces.
    pub(crate) top_level: bool,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

pub(crate) fn tokenize(text: &str) -> Vec<Token> {
    let bytes = text.as_bytes();
    let mut tokens: Vec<Token> = Vec::new();
    let mut depth = 0_usize;
    let mut at = text.len() - text.trim_start_matches('\u{feff}').len();
    while let Some(&byte) = bytes.get(at) {
        let after =
            |needle: &str| text[at + 2..].find(needle).map(|end| at + 2 + end + needle.len());
        let starts_value = || {
            let previous = tokens.last().map(|token| &text[token.span.clone()]);
            previous.is_none_or(|last| last == "return" || "=(,:[!&|?{;>".contains(last))
        };
        let (kind, end) = match bytes[at..] {
            [b'/', b'/', ..] => {
                (None, text[at..].find(['\r', '\n']).map_or(text.len(), |end| at + end))
            }
            [b'/', b'*', ..] => (None, after("*/").unwrap_or(text.len())),
            [b'/', ..] if starts_value() => (Some(TokenKind::Symbol), line_literal_end(bytes, at)),
            [b'\'' | b'"', ..] => (Some(TokenKind::Literal), line_literal_end(bytes, at)),
            [b'`', ..] => (Some(TokenKind::Literal), template_end(bytes, at)),
            _ if byte.is_ascii_whitespace() => (None, at + 1),
            _ if is_word_byte(byte) => {
                let is_number = byte.is_ascii_digit();
                let rest = bytes[at..].iter();
                let word = rest.take_while(|b| is_word_byte(**b) || (is_number && **b == b'.'));
                (Some(TokenKind::Word), at + word.count())
            }
            _ => (Some(TokenKind::Symbol), at + 1),
        };
        tokens.extend(kind.map(|kind| Token { kind, span: at..end, top_level: depth == 0 }));
        match byte {
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at = end;
    }
    tokens
}

/// The end of a quoted string or a regular expression, or of its line if it is not closed.
fn line_literal_end(bytes: &[u8], start: usize) -> usize {
    let mut in_class = false;
    let mut at = start + 1;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' if bytes[at + 1..].starts_with(b"\r\n") => at += 2,
            b'\\' => at += 1,
            b'\n' => return at,
            b'[' | b']' if bytes[start] == b'/' => in_class = byte == b'[',
            _ if byte == bytes[start] && !in_class => return at + 1,
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}

fn template_end(bytes: &[u8], start: usize) -> usize {
    let mut closers = vec![b'`'];
    let mut at = start + 1;
    while let (Some(&byte), Some(&closer)) = (bytes.get(at), closers.last()) {
        match (closer, byte) {
            (_, b'\\') => at += 1,
            _ if byte == closer => drop(closers.pop()),
            (b'`', b'$') if bytes.get(at + 1) == Some(&b'{') => {
                closers.push(b'}');
                at += 1;
            }
            (b'}', b'{') => closers.push(b'}'),
            (b'}', b'`') => closers.push(b'`'),
            _ => {}
        }
        at += 1;
    }
    at.min(bytes.len())
}
