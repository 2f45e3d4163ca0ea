//! Writes tokens as tidy text: one statement a line, indented.

use crate::token::{Class, Token};

/// Without a limit, the text of deeply nested blocks would grow with the square of their depth.
const DEEPEST_INDENT: usize = 24;

/// The text, which scans to the same tokens.
pub fn lay_out(tokens: &[Token]) -> String {
    let mut text = String::new();
    let mut open: Vec<&str> = Vec::new();
    let (mut depth, mut starts_line) = (0_usize, true);
    for (at, token) in tokens.iter().enumerate() {
        let before = at.checked_sub(1).map_or("", |it| tokens[it].text);
        let next = tokens.get(at + 1).map_or("", |it| it.text);
        match token.partner {
            Some(partner) if partner > at => open.push(token.text),
            Some(_) => drop(open.pop()),
            None => {}
        }
        if token.text == "}" {
            depth = depth.saturating_sub(1);
            starts_line = before != "{";
        }
        if at > 0 && (starts_line || token.class == Class::Directive) {
            text.push('\n');
            text.extend(std::iter::repeat_n("    ", depth.min(DEEPEST_INDENT)));
        } else if at > 0 && has_space_before(tokens, at) {
            text.push(' ');
        }
        text += token.text;
        depth += usize::from(token.text == "{");
        starts_line = match token.text {
            "{" => true,
            "}" => !matches!(next, "else" | ";"),
            ";" => open.last() != Some(&"("),
            // Only a struct has commas directly inside its braces, but for a case's selectors.
            "," => depth == 1 && open.last() == Some(&"{"),
            _ => token.class == Class::Directive,
        };
    }
    text + "\n"
}

fn is_keyword(text: &str) -> bool {
    matches!(text, "if" | "else" | "for" | "while" | "switch" | "case" | "return")
}

fn ends_operand(tokens: &[Token], at: usize) -> bool {
    match tokens[at].class {
        Class::Word | Class::Number => !is_keyword(tokens[at].text),
        _ => tokens[at].text != "}" && tokens[at].partner.is_some_and(|open| open < at),
    }
}

fn has_space_before(tokens: &[Token], at: usize) -> bool {
    let (left, right) = (tokens[at - 1], tokens[at]);
    let left_is_prefix = at < 2 || !ends_operand(tokens, at - 2);
    match (left.text, right.text) {
        // These would scan as other tokens if they touched.
        (_, ".") if left.class == Class::Number => true,
        (".", _) if right.class == Class::Number => true,
        ("(" | "[" | "." | "@", _) | (_, ")" | "]" | "," | ";" | ":" | ".") | ("{", "}") => false,
        ("<", _) if left.partner.is_some() => right.class == Class::Symbol,
        (_, "<" | ">") if right.partner.is_some() => {
            left.class == Class::Symbol && left.partner.is_none()
        }
        ("-" | "!" | "~" | "*" | "&" | "++" | "--", _) if left_is_prefix => {
            right.class == Class::Symbol && right.text != "("
        }
        (_, "(" | "[" | "++" | "--") => !ends_operand(tokens, at - 1),
        _ => true,
    }
}
