//! Splits WGSL into tokens, with its comments and blankspace as the specification has them.

/// Each of these ends a line comment.
const LINE_BREAKS: [char; 7] = ['\n', '\u{b}', '\u{c}', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

fn is_blankspace(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{200e}' | '\u{200f}') || LINE_BREAKS.contains(&c)
}

/// Whether it can be part of a name or a number. In valid WGSL every symbol is ASCII.
pub fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || is_blankspace(c))
}

/// Each name, number and one-character symbol outside the comments, with its offset.
///
/// `>=` and the like come as two tokens, since only a parser can tell them from a template's end.
pub fn wgsl_tokens(wgsl: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = wgsl;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start_matches(is_blankspace);
            let length = match rest.as_bytes() {
                [b'/', b'/', ..] => rest.find(LINE_BREAKS).unwrap_or(rest.len()),
                [b'/', b'*', ..] => block_comment_length(rest.as_bytes()),
                _ => break,
            };
            rest = &rest[length..];
        }
        let length = match rest.as_bytes() {
            [] => return None,
            [b'0', b'x' | b'X', ..] => number_length(rest.as_bytes(), b'p'),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number_length(rest.as_bytes(), b'e'),
            _ => rest.find(|c| !is_word_character(c)).unwrap_or(rest.len()).max(1),
        };
        let at = wgsl.len() - rest.len();
        let (token, after) = rest.split_at(length);
        rest = after;
        Some((at, token))
    })
}

/// The extensions that a shader's `enable` directives name. Directives come before all else.
pub fn enabled_extensions(wgsl: &str) -> Vec<&str> {
    let (mut tokens, mut names) = (wgsl_tokens(wgsl).map(|(_, token)| token), Vec::new());
    while let Some(keyword @ ("enable" | "requires" | "diagnostic")) = tokens.next() {
        let words = tokens.by_ref().take_while(|token| *token != ";");
        names.extend(words.filter(|word| keyword == "enable" && *word != ","));
    }
    names
}

/// The length of the block comment that starts a text. They nest, and `//` means nothing in one.
pub fn block_comment_length(text: &[u8]) -> usize {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < text.len() {
        (depth, at) = match text[at..] {
            [b'/', b'*', ..] => (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    at
}

/// A sign belongs to a number only after the letter that starts its exponent.
fn number_length(text: &[u8], exponent: u8) -> usize {
    let continues = |pair: &&[u8]| match pair[1] {
        b'+' | b'-' => pair[0].eq_ignore_ascii_case(&exponent),
        byte => byte.is_ascii_alphanumeric() || byte == b'.',
    };
    1 + text.windows(2).take_while(continues).count()
}
