//! Removes statements, and takes bodies out of them.

use fp64_lab_source::Language;

use super::expressions::parts;
use crate::edit::Edit;
use crate::token::Class;
use crate::tree::{Expression, Span, Statement, Tree};

/// Removes a statement. A declaration takes along the statements that use it.
pub fn remove(tree: &Tree, statement: &Statement) -> Vec<Edit> {
    let own = statement.span.clone();
    let declared = tree.declarations.iter().find(|it| it.span == own);
    let uses = declared.map_or(&[][..], |it| &it.uses);
    let users: Vec<&Statement> = uses.iter().filter_map(|&at| tree.statement_around(at)).collect();
    let is_needed = |it: &&Statement| it.declares || tree.at(it.head) == "return";
    if users.iter().any(is_needed) {
        return Vec::new();
    }
    vec![Edit::remove(users.iter().map(|it| it.span.clone()).chain([own]))]
}

/// Replaces a statement by one of its bodies, or removes some of its branches.
pub fn unwrap(tree: &Tree, statement: &Statement) -> Vec<Edit> {
    let Statement { span, head, depth, bodies, .. } = statement;
    let keyword = tree.at(*head);
    if *depth == 0 || matches!(keyword, "case" | "default" | "continuing") {
        return Vec::new();
    }
    let whole = |text: String| Edit::replace(span.clone(), text);
    let mut edits = Vec::new();
    for body in bodies {
        if keyword == "switch" {
            let cases = tree.statements_in(body.clone(), depth + 1).flat_map(|it| &it.bodies);
            edits.extend(cases.map(|it| whole(run_once(tree, it, depth + 2))));
        } else if matches!(keyword, "for" | "while" | "loop" | "do") {
            let header = tree.inside(head + 1).filter(|_| keyword == "for");
            let start = header.and_then(|it| Some(tree.text(it.start..tree.find(it, ";")? + 1)));
            let start = start.filter(|it| it != ";").unwrap_or_default();
            edits.push(whole(start + &run_once(tree, body, depth + 1)));
        } else {
            edits.push(Edit::remove([span.start..body.start, body.end..span.end]));
        }
    }
    for at in tree.outermost(span.clone()).filter(|&at| tree.at(at) == "else") {
        edits.push(Edit::replace(at..span.end, ""));
        if tree.at(at + 1) == "if" {
            edits.push(Edit::replace(span.start..at + 1, ""));
        }
    }
    edits
}

/// Replaces a statement by one that only computes its value or condition.
pub fn discard_value(tree: &Tree, statement: &Statement) -> Vec<Edit> {
    let Statement { span, head, bodies, .. } = statement;
    let end = bodies.first().map_or(span.end, |it| it.start) - 1;
    let value = tree.expressions.iter().rfind(|it| it.span.end == end && it.span.start > *head);
    let (Some(value), Language::Wgsl) = (value, tree.language) else { return Vec::new() };
    if tree.at(*head) != "return" {
        return vec![Edit::replace(
            span.clone(),
            format!("_ = {};", tree.text(value.span.clone())),
        )];
    }
    let result = tree.function_around(*head).and_then(|it| tree.result_type(it));
    let name =
        result.and_then(|it| tree.outermost(it).filter(|&at| tree.is(at, Class::Word)).last());
    let zero = name.map(|at| tree.text(at..tree.name_end(at))).unwrap_or_default();
    let edit = |part: &Expression| {
        Edit::replace(
            span.clone(),
            format!("_ = {}; return {zero}();", tree.text(part.span.clone())),
        )
    };
    parts(tree, value, 4).map(edit).collect()
}

/// A body without the jumps that would have nowhere to go, and with its continuing block run last.
fn run_once(tree: &Tree, body: &Span, depth: usize) -> String {
    let mut edit = Edit::default();
    let mut inner_loop = 0..0;
    for it in tree.statements.iter().rev().filter(|it| body.contains(&it.span.start)) {
        match tree.at(it.head) {
            _ if inner_loop.contains(&it.head) => {}
            "for" | "while" | "loop" | "do" | "switch" => inner_loop = it.span.clone(),
            "break" | "continue" => edit = edit.and(it.span.clone(), ""),
            "continuing" if it.depth == depth => edit = edit.and_each([it.head], ""),
            _ => {}
        }
    }
    edit.apply(tree, body.clone())
}
