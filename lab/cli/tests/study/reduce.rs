//! Shrinks a program while it keeps some property.

use crate::case::Case;
use crate::grammar::lay_out;

/// What may stand in for a call or a bracketed expression. Those of the wrong type do not compile.
const SIMPLEST: [&str; 5] = ["x", "u", "true", "1.0f", "1i"];

/// Deletes statements, unwraps blocks and simplifies expressions until no such edit keeps `holds`.
pub fn reduce(mut case: Case, holds: impl Fn(&Case) -> bool) -> Case {
    let mut next = 0;
    let mut has_shrunk = false;
    loop {
        let Some(edit) = edits(&case.template).into_iter().nth(next) else {
            if !std::mem::take(&mut has_shrunk) {
                return case;
            }
            next = 0;
            continue;
        };
        let smaller = Case { template: lay_out(&edit), ..case.clone() };
        if holds(&smaller) {
            (case, has_shrunk) = (smaller, true);
        } else {
            next += 1;
        }
    }
}

fn edits(text: &str) -> Vec<String> {
    let lines: Vec<&str> = text.lines().collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut edits = Vec::new();
    for (start, line) in lines.iter().enumerate().rev().filter(|(_, line)| line.trim() != "}") {
        let closes = |other: &&str| indent(other) == indent(line);
        let length = match line.ends_with('{') {
            true => 1 + lines[start + 1..].iter().position(closes).unwrap(),
            false => 0,
        };
        let (before, after) = (&lines[..start], &lines[start + length + 1..]);
        edits.push([before, after].concat().concat());
        if length > 0 && indent(line) > 0 {
            edits.push([before, &lines[start + 1..start + length], after].concat().concat());
        }
    }
    for (open, _) in text.match_indices('(') {
        let is_in_name = |c: char| c.is_alphanumeric() || "_#<>".contains(c);
        let start = text[..open].trim_end_matches(is_in_name).len();
        let mut depth = 0;
        let length = text[open..].find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        });
        let end = open + length.unwrap() + 1;
        let shorter = SIMPLEST.iter().filter(|it| it.len() < end - start);
        edits.extend(shorter.map(|it| [&text[..start], it, &text[end..]].concat()));
    }
    edits
}
