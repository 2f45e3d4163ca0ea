//! Replaces expressions by simpler ones.

use fp64_lab_source::Language;

use super::types;
use crate::edit::Edit;
use crate::token::Class;
use crate::tree::{Expression, Form, Role, Statement, Tree};

/// The most parts or names that are offered in the place of one expression.
const MOST_OFFERS: usize = 16;

/// Replaces an expression by an operand, a literal or a zero value.
pub fn replace(tree: &Tree, expression: &Expression) -> Vec<Edit> {
    let span = &expression.span;
    let is_literal = tree.is(span.start, Class::Number) || tree.at(span.start) == "true";
    let mut edits: Vec<Edit> =
        parts(tree, expression, 1).map(|it| put(tree, expression, it)).collect();
    if (span.len() == 1 && is_literal) || is_assigned(tree, expression) {
        return edits;
    }
    let mut simple = vec!["1".to_owned(), "true".to_owned()];
    match tree.language {
        Language::Wgsl if span.len() > 1 => {
            simple.extend(types::mentioned(tree).into_iter().map(|it| it + "()"));
        }
        Language::Wgsl => {}
        Language::Glsl => simple.extend(["1.0", "1u"].map(String::from)),
    }
    edits.extend(simple.into_iter().map(|it| Edit::replace(span.clone(), it)));
    edits
}

/// Replaces an expression by a part deep inside it, a parameter, an earlier local or a rarer value.
pub fn replace_by_distant(tree: &Tree, expression: &Expression) -> Vec<Edit> {
    let span = &expression.span;
    if span.len() == 1 && tree.is(span.start, Class::Number) {
        return Vec::new();
    }
    let function = tree.function_around(span.start).map_or(0, |it| it.name);
    let earlier =
        tree.declarations.iter().filter(|it| function < it.name && it.span.end <= span.start);
    // A name gives way only to one that was declared before it.
    let earlier =
        earlier.take_while(|it| span.len() > 1 || tree.at(it.name) != tree.at(span.start));
    let names = earlier.filter(|it| matches!(it.role, Role::Parameter | Role::Local));
    let mut simple: Vec<String> =
        names.take(MOST_OFFERS).map(|it| tree.at(it.name).into()).collect();
    simple.extend(["0", "false"].map(String::from));
    if span.len() > 1 {
        simple.extend(["1u", "1.0"].map(String::from));
    }
    if span.len() > 4 {
        let vectors = types::mentioned(tree).into_iter().filter(|it| it.contains("vec"));
        simple.extend(vectors.map(|it| it + "(1)"));
    }
    let deep = parts(tree, expression, 4).map(|it| put(tree, expression, it));
    simple.into_iter().map(|it| Edit::replace(span.clone(), it)).chain(deep).collect()
}

/// Makes a function return a local or a part of its result, whatever type that has.
pub fn return_inner_value(tree: &Tree, statement: &Statement) -> Vec<Edit> {
    let Statement { span, head, depth: 1, .. } = statement else { return Vec::new() };
    let Some(function) = tree.function_around(*head) else { return Vec::new() };
    let Some(result) = tree.result_type(function).filter(|_| tree.at(*head) == "return") else {
        return Vec::new();
    };
    let returned = tree.expressions.iter().rfind(|it| it.span == (head + 1..span.end - 1));
    let inner = returned.into_iter().flat_map(|it| parts(tree, it, 2));
    let has_name = |it: &&Expression| it.span.clone().any(|at| tree.is(at, Class::Word));
    let mut values: Vec<String> =
        inner.filter(has_name).map(|it| tree.text(it.span.clone())).collect();
    let locals = tree.statements_in(function.span.start..span.start, 1).filter(|it| it.declares);
    values.extend(locals.take(MOST_OFFERS).map(|it| tree.at(tree.name_end(it.head)).to_owned()));
    let mut edits = Vec::new();
    let types = types::plausible(tree);
    for value in values {
        let edit = Edit::replace(head + 1..span.end - 1, value);
        edits.extend(types.iter().map(|it| edit.clone().and(result.clone(), it)));
    }
    // A fault of compilation needs no result at all.
    let arrow = result.start - 1..result.end;
    edits.push(Edit::remove([arrow.clone(), span.clone()]));
    edits.push(Edit::replace(arrow, "").and_each([*head], "_ ="));
    edits
}

/// Whether it starts a statement, where no value could stand.
fn is_assigned(tree: &Tree, expression: &Expression) -> bool {
    matches!(tree.before(expression.span.start), ";" | "{" | "}")
}

/// The operands of an expression and theirs, down to a depth. Brackets do not count as a level.
pub fn parts<'a>(
    tree: &'a Tree,
    expression: &'a Expression,
    depth: usize,
) -> impl Iterator<Item = &'a Expression> {
    let unbracketed = |&index: &usize| match (&tree.expressions[index], index.checked_sub(1)) {
        (it, Some(inner)) if it.form == Form::Bracketed && it.operands == [inner] => {
            &tree.expressions[inner]
        }
        (it, _) => it,
    };
    let (mut found, mut level) = (Vec::new(), vec![expression]);
    for _ in 0..depth {
        level = level.iter().flat_map(|it| &it.operands).map(unbracketed).collect();
        found.extend(level.iter().copied());
    }
    found.into_iter().take(MOST_OFFERS)
}

fn put(tree: &Tree, outer: &Expression, inner: &Expression) -> Edit {
    let text = tree.text(inner.span.clone());
    let needs_brackets = inner.form == Form::Operation && outer.is_operand;
    Edit::replace(outer.span.clone(), if needs_brackets { format!("({text})") } else { text })
}
