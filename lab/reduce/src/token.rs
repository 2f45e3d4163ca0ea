//! Joins the scanner's symbols into operators, and pairs brackets and template lists.

use fp64_lab_source::{Language, is_word_character, wgsl_tokens};

/// Longest first, since the first match wins.
const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--", "->", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Word,
    Number,
    Symbol,
    /// A whole line of GLSL that starts with `#`.
    Directive,
}

#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub text: &'t str,
    pub class: Class,
    /// The index of the other end of a bracket or template list.
    pub partner: Option<usize>,
}

/// The tokens of any text, valid or not.
pub fn scan(text: &str, language: Language) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut brackets: Vec<usize> = Vec::new();
    // Each `<` that may start a template list, with the number of brackets around it.
    let mut templates: Vec<(usize, usize)> = Vec::new();
    let mut end = 0;
    for (at, mut piece) in wgsl_tokens(text) {
        if at < end {
            continue;
        }
        let (mut class, mut partner) = (class_of(piece), None);
        let (index, depth) = (tokens.len(), brackets.len());
        if piece == "#" && language == Language::Glsl {
            let line = text[at..].lines().next().unwrap_or(piece);
            let code = line.split("//").next().and_then(|it| it.split("/*").next());
            (piece, class) = (code.unwrap_or(line).trim_end(), Class::Directive);
        } else if piece == ">" && templates.last().is_some_and(|it| it.1 == depth) {
            partner = templates.pop().map(|it| it.0);
        } else if class == Class::Symbol {
            piece = OPERATORS.into_iter().find(|it| text[at..].starts_with(it)).unwrap_or(piece);
        }
        let follows_word = tokens.last().is_some_and(|it| it.class == Class::Word);
        match piece {
            "<" if follows_word && language == Language::Wgsl => templates.push((index, depth)),
            ")" | "]" | "&&" | "||" => {
                templates.truncate(templates.partition_point(|it| it.1 < depth));
            }
            ";" | "{" | "}" | ":" | "=" => templates.clear(),
            _ => {}
        }
        match (brackets.last().map(|&open| tokens[open].text), piece) {
            (_, "(" | "[" | "{") => brackets.push(index),
            (Some("("), ")") | (Some("["), "]") | (Some("{"), "}") => partner = brackets.pop(),
            _ => {}
        }
        if let Some(open) = partner {
            tokens[open].partner = Some(index);
        }
        end = at + piece.len();
        tokens.push(Token { text: piece, class, partner });
    }
    tokens
}

fn class_of(piece: &str) -> Class {
    match piece.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', _, ..] => Class::Number,
        _ if piece.starts_with(is_word_character) => Class::Word,
        _ => Class::Symbol,
    }
}
