//! Finds the expressions in a statement.

use crate::token::Class;
use crate::tree::{Expression, Form, Span, Tree};

/// Anything nested deeper has no parts, until what is around it has been cut away.
pub const DEEPEST: usize = 100;

const KEYWORDS: &str = "if else for while do loop switch case default return break continue continuing discard _ const_assert";

/// Binary operators, from the loosest.
const LEVELS: [&[&str]; 11] = [
    &["?", ":"],
    &["||", "^^"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// Adds each expression outside the braces of a span to the tree.
pub fn find_all(tree: &mut Tree, span: Span) {
    list(tree, span, 0);
}

fn list(tree: &mut Tree, mut rest: Span, depth: usize) -> Vec<usize> {
    let mut found = Vec::new();
    while !rest.is_empty() && depth < DEEPEST {
        let start = rest.start;
        found.extend(binary(tree, &mut rest, 0, depth));
        if rest.start == start {
            rest.start = tree.after(start);
        }
    }
    found
}

fn add(tree: &mut Tree, span: Span, form: Form, operands: Vec<usize>) -> usize {
    if form == Form::Operation {
        operands.iter().for_each(|&it| tree.expressions[it].is_operand = true);
    }
    tree.expressions.push(Expression { span, form, operands, is_operand: false });
    tree.expressions.len() - 1
}

fn binary(tree: &mut Tree, rest: &mut Span, loosest: usize, depth: usize) -> Option<usize> {
    let start = rest.start;
    let mut left = unary(tree, rest, depth)?;
    while rest.start < rest.end {
        let level = LEVELS.iter().position(|it| it.contains(&tree.at(rest.start)));
        let Some(level) = level.filter(|&it| it >= loosest) else { break };
        rest.start += 1;
        let Some(right) = binary(tree, rest, level + 1, depth + 1) else { break };
        let end = tree.expressions[right].span.end;
        left = add(tree, start..end, Form::Operation, vec![left, right]);
    }
    Some(left)
}

fn unary(tree: &mut Tree, rest: &mut Span, depth: usize) -> Option<usize> {
    let start = rest.start;
    while rest.start < rest.end && matches!(tree.at(rest.start), "-" | "!" | "~" | "*" | "&") {
        rest.start += 1;
    }
    let operators = start..rest.start;
    let mut inner = primary(tree, rest, depth)?;
    while rest.start < rest.end {
        let (end, mut operands) = match (tree.at(rest.start), tree.inside(rest.start)) {
            (".", _) if rest.start + 1 < rest.end => (rest.start + 2, Vec::new()),
            ("[", Some(index)) => (index.end + 1, list(tree, index, depth + 1)),
            _ => break,
        };
        tree.expressions[inner].is_operand = true;
        operands.insert(0, inner);
        inner = add(tree, operators.end..end, Form::Primary, operands);
        rest.start = end;
    }
    for operator in operators.rev() {
        inner = add(tree, operator..rest.start, Form::Operation, vec![inner]);
    }
    Some(inner)
}

fn primary(tree: &mut Tree, rest: &mut Span, depth: usize) -> Option<usize> {
    let start = rest.start;
    let (form, open) = match tree.tokens.get(start).filter(|_| start < rest.end)? {
        token if token.text == "(" => (Form::Bracketed, start),
        token if token.class == Class::Number => (Form::Primary, start + 1),
        token if token.class == Class::Word && !KEYWORDS.split(' ').any(|it| it == token.text) => {
            (Form::Primary, tree.name_end(start))
        }
        _ => return None,
    };
    let (end, operands) = match tree.inside(open).filter(|_| tree.at(open) == "(") {
        Some(inside) => (inside.end + 1, list(tree, inside, depth + 1)),
        None if open == start => return None,
        None => (open, Vec::new()),
    };
    rest.start = end;
    Some(add(tree, start..end, form, operands))
}
