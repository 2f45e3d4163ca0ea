//! Splits MSL, HLSL or GLSL into tokens that join up to the same text.

/// A word, a number, a mark, a Metal attribute, or what the parser skips.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// The white space, comments and directives before it.
    pub lead: &'a str,
    /// Empty in the last token, which only carries what ends the text.
    pub text: &'a str,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }
}

pub(super) fn tokens(code: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = code;
    loop {
        let (lead, after_lead) = rest.split_at(lead_length(rest));
        let (text, after) = after_lead.split_at(token_length(after_lead));
        tokens.push(Token { lead, text });
        if text.is_empty() {
            return tokens;
        }
        rest = after;
    }
}

fn lead_length(code: &str) -> usize {
    let mut rest = code;
    loop {
        let skipped = match rest.as_bytes() {
            [b' ' | b'\t' | b'\r' | b'\n', ..] => Some(1),
            [b'#', ..] | [b'/', b'/', ..] => Some(first_line(rest).len()),
            [b'/', b'*', ..] => rest[2..].find("*/").map(|inside| inside + 4),
            _ => None,
        };
        match skipped {
            Some(length) => rest = &rest[length..],
            None => return code.len() - rest.len(),
        }
    }
}

fn token_length(code: &str) -> usize {
    let run = |belongs: fn(u8) -> bool| code.bytes().take_while(|byte| belongs(*byte)).count();
    match code.as_bytes() {
        [b'0'..=b'9', ..] => run(|byte| is_in_word(byte) || byte == b'.'),
        [first, ..] if is_in_word(*first) => run(is_in_word),
        [b'[', b'[', ..] => first_line(code).find("]]").map_or(1, |end| end + 2),
        [b':', b':', ..] | [b'-', b'>', ..] => 2,
        _ => code.ceil_char_boundary(1),
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn first_line(text: &str) -> &str {
    text.split_once('\n').map_or(text, |(line, _)| line)
}
