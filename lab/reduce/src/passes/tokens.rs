//! Edits that need only tokens and brackets, and so work on what the tree does not understand.

use crate::edit::Edit;
use crate::token::Class;
use crate::tree::Tree;

/// Above this many tokens, so many runs would be tried that only the shortest are.
const SMALL_SHADER: usize = 400;
const LONGEST_RUN: usize = 8;

/// Removes an attribute, a bracket, what is in it, a part of a list or a type annotation.
pub fn remove_syntax(tree: &Tree, at: usize) -> Vec<Edit> {
    if let Some(inside) = tree.inside(at) {
        let mut edits = vec![
            Edit::replace(at..inside.end + 1, ""),
            Edit::replace(inside.clone(), ""),
            Edit::default().and_each([at, inside.end], ""),
        ];
        let parts = tree.split(inside, ",");
        if let [first, .., last] = &parts[..] {
            edits.push(Edit::replace(first.end..last.end, ""));
            edits.extend(parts.iter().map(|it| Edit::default().and_without(tree, it)));
        }
        return edits;
    }
    match tree.at(at) {
        "@" => vec![Edit::replace(at..tree.attribute_end(at), "")],
        ":" => vec![Edit::replace(at..tree.name_end(at + 1), "")],
        "let" | "var" | "const" => vec![Edit::replace(at..tree.name_end(at) + 1, "_")],
        "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => {
            vec![Edit::replace(at..at + 1, "=")]
        }
        _ => Vec::new(),
    }
}

/// Removes a few tokens in a row, which close as many brackets as they open.
pub fn remove_run(tree: &Tree, start: usize) -> Vec<Edit> {
    let longest = if tree.tokens.len() > SMALL_SHADER { 2 } else { LONGEST_RUN };
    let (mut edits, mut depth) = (Vec::new(), 0);
    let run = tree.tokens.iter().enumerate().skip(start).take(longest);
    for (at, token) in run.take_while(|(_, it)| it.class != Class::Directive) {
        depth += token.partner.map_or(0, |partner| if partner > at { 1 } else { -1 });
        if depth == 0 {
            edits.push(Edit::replace(start..at + 1, ""));
        }
    }
    edits.reverse();
    edits
}

/// Makes a number shorter, and keeps its type.
pub fn shrink_literal(tree: &Tree, at: usize) -> Vec<Edit> {
    let old = tree.at(at);
    let is_hexadecimal = old.starts_with("0x") || old.starts_with("0X");
    let suffixes: &[char] = if is_hexadecimal { &['u', 'i'] } else { &['u', 'i', 'f', 'h'] };
    let (digits, suffix) = old.split_at(old.trim_end_matches(suffixes).len());
    // One digit is short enough, and a binding's number may choose the input.
    if !tree.is(at, Class::Number) || digits.trim_end_matches(".0").len() == 1 {
        return Vec::new();
    }
    let point = if digits.contains('.') { ".0" } else { "" };
    let shorter = ["1", "2", "0"].map(|digit| format!("{digit}{point}{suffix}"));
    shorter.into_iter().map(|it| Edit::replace(at..at + 1, it)).collect()
}
