//! Moves a value or a function's body to where it is used.

use std::collections::HashSet;

use fp64_lab_source::Language;

use crate::edit::Edit;
use crate::tree::{Declaration, Form, Role, Span, Statement, Tree};

/// Puts the value of a `let`, `const`, `var` or alias in place of its name.
pub fn value(tree: &Tree, declaration: &Declaration) -> Vec<Edit> {
    let Declaration { role: Role::Local | Role::Global, name, span, value, uses } = declaration
    else {
        return Vec::new();
    };
    if uses.is_empty() {
        return Vec::new();
    }
    let text = match value {
        Some(value) => as_operand(tree, value),
        None if tree.at(name + 1) == ":" => tree.text(name + 2..span.end - 1) + "()",
        None => return Vec::new(),
    };
    let mut edits = vec![Edit::replace(span.clone(), "").and_each(uses.iter().copied(), &text)];
    // A private variable that one function uses can be its local.
    if let (Role::Global, [at, ..], "var") = (declaration.role, &uses[..], tree.at(span.start)) {
        let body = tree.function_around(*at).and_then(|it| it.value.clone());
        let local = format!("var {}", tree.text(*name..span.end));
        edits.extend(body.map(|it| Edit::replace(span.clone(), "").and(it.start..it.start, local)));
    }
    edits
}

/// Removes an assignment, and puts what it assigns in the next place that names the variable.
pub fn assignment(tree: &Tree, statement: &Statement) -> Vec<Edit> {
    let Statement { span, head, .. } = statement;
    let operator = tree.at(head + 1).strip_suffix('=').filter(|_| tree.before(span.end) == ";");
    let variable = tree.declarations.iter().find(|it| it.uses.binary_search(head).is_ok());
    let (Some(operator), Some(variable)) = (operator, variable) else { return Vec::new() };
    let mut value = as_operand(tree, &(head + 2..span.end - 1));
    if !operator.is_empty() {
        value = format!("({} {operator} {value})", tree.at(*head));
    }
    let later = variable.uses.iter().filter(|&&at| at >= span.end);
    let mut reads = later.filter(|&&at| !matches!(tree.before(at), ";" | "{" | "}"));
    let edit = |&at| Edit::replace(span.clone(), "").and_each([at], &value);
    reads.next().map(edit).into_iter().collect()
}

/// Puts the body of a function that is called once before the statement that calls it.
pub fn function(tree: &Tree, function: &Declaration) -> Vec<Edit> {
    // An argument in a `var` is not folded as a constant.
    ["let", "var"].into_iter().filter_map(|keyword| inlined(tree, function, keyword)).collect()
}

fn inlined(tree: &Tree, function: &Declaration, keyword: &str) -> Option<Edit> {
    let (Role::Function, &[call]) = (function.role, &function.uses[..]) else { return None };
    let (body, caller) = (function.value.clone()?, tree.statement_around(call)?);
    let (own, others): (Vec<_>, Vec<_>) =
        tree.declarations.iter().partition(|it| function.span.contains(&it.name));
    let taken: HashSet<&str> = others.iter().map(|it| tree.at(it.name)).collect();
    let mut renaming = Edit::default();
    for it in own.iter().filter(|it| taken.contains(tree.at(it.name))) {
        let fresh = format!("{}_{}", tree.at(it.name), it.name);
        renaming = renaming.and_each(it.uses.iter().copied().chain([it.name]), &fresh);
    }
    let mut before = String::new();
    for (parameter, argument) in own.iter().skip(1).zip(tree.arguments(call)?) {
        let keyword = if tree.language == Language::Wgsl { keyword } else { "" };
        let declared = renaming.apply(tree, parameter.span.clone());
        before += &format!("{keyword} {declared} = {};", tree.text(argument));
    }
    let last = tree.statements_in(body.clone(), 1).last().filter(|it| tree.at(it.head) == "return");
    before += &renaming.apply(tree, body.start..last.map_or(body.end, |it| it.span.start));
    let edit = Edit::replace(function.span.clone(), "");
    if caller.head == call {
        return Some(edit.and(caller.span.clone(), before));
    }
    let result = renaming.apply(tree, last?.head + 1..last?.span.end - 1);
    let start = caller.span.start;
    Some(edit.and(start..start, before).and(call..tree.after(call + 1), format!("({result})")))
}

/// The text of a value, in brackets if an operator could take it apart.
fn as_operand(tree: &Tree, value: &Span) -> String {
    let text = tree.text(value.clone());
    let is_operation =
        tree.expressions.iter().any(|it| it.span == *value && it.form == Form::Operation);
    if is_operation { format!("({text})") } else { text }
}
