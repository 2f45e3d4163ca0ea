//! Spots loops that cannot end, since running one costs the caller its whole time limit.

use crate::token::Class;
use crate::tree::{Statement, Tree};

/// The number of loops that have no way out, as far as their tokens show.
pub fn endless(tree: &Tree) -> usize {
    tree.statements.iter().filter(|it| is_endless(tree, it)).count()
}

fn is_endless(tree: &Tree, statement: &Statement) -> bool {
    let Statement { span, head, bodies, .. } = statement;
    let header = head + 1..bodies.first().map_or(span.end, |it| it.start - 1);
    let condition = match tree.at(*head) {
        "loop" | "while" => header,
        "for" => {
            let inside = tree.inside(head + 1).unwrap_or_default();
            let mut ends = tree.outermost(inside).filter(|&at| tree.at(at) == ";");
            ends.next().zip(ends.next()).map_or(0..0, |(first, second)| first + 1..second)
        }
        _ => return false,
    };
    let repeated = condition.start.max(*head)..span.end;
    let leaves = |at: usize| match tree.at(at) {
        "break" => tree.at(at + 2) != "false" || tree.at(at + 1) != "if",
        word => word == "return",
    };
    let may_change = |at: usize| {
        let next = tree.at(at + 1);
        let assigns = next.ends_with('=') && !matches!(next, "==" | "!=" | "<=" | ">=");
        assigns
            || matches!(next, "++" | "--" | "." | "[" | "(")
            || matches!(tree.before(at), "&" | "++" | "--")
    };
    let names: Vec<&str> =
        condition.filter(|&at| tree.is(at, Class::Word)).map(|at| tree.at(at)).collect();
    let progresses = |at: usize| may_change(at) && names.contains(&tree.at(at));
    names != ["false"] && !repeated.into_iter().any(|at| leaves(at) || progresses(at))
}
