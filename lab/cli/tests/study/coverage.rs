//! Names what a program is made of.

use std::collections::BTreeSet;

use fp64_lab_evaluator::ir::Op;

use crate::case::Case;
use crate::trace::Tracer;

/// Constructs that are not a call or an operator, each with the text that marks it.
const MARKS: [(&str, &str); 27] = [
    ("if", " if "),
    ("else", " else "),
    ("switch", " switch "),
    ("for", " for "),
    ("while", " while "),
    ("loop", " loop "),
    ("break", " break;"),
    ("break if", " break if "),
    ("continue", " continue;"),
    ("early return", "        return "),
    ("pointer", "ptr<"),
    ("private variable", "var<private>"),
    ("const", "const "),
    ("override", "override "),
    ("++", "++"),
    ("--", "--"),
    ("!", "(!"),
    ("~", "(~"),
    ("negation", "(-"),
    ("word in a texel", "return textureLoad(fp64_fence#"),
    ("word in a storage buffer", "return table#.word"),
    ("word in a uniform", "return view#.word"),
    ("fence with +", "(f) + word_"),
    ("fence with |", "(f) | word_"),
    ("stacked fences", "twice#"),
    ("weak fence", "weak#"),
    ("branch on a uniform", "if (view#"),
];

/// The operators, built-ins, types and statements in a program's text.
pub fn constructs(case: &Case) -> BTreeSet<&str> {
    let text = &case.template;
    let is_in_name = |c: char| c.is_alphanumeric() || "_#@".contains(c);
    let calls = text
        .match_indices(['(', '<'])
        .map(|(at, _)| &text[text[..at].trim_end_matches(is_in_name).len()..at]);
    let calls = calls.filter(|name| !name.is_empty() && !name.contains(['#', '@']));
    let is_operator = |word: &&str| word.chars().all(|c| "+-*/%&|^<>=!".contains(c));
    let operators = text.split_whitespace().filter(is_operator);
    let marked = MARKS.iter().filter(|(_, mark)| text.contains(mark)).map(|&(name, _)| name);
    calls.chain(operators).chain(marked).collect()
}

/// The scalar operations in the audited function that an output depends on.
pub fn live_operations(tracer: &Tracer) -> BTreeSet<String> {
    let program = &tracer.program;
    let operations = tracer.live().iter().map(|&value| &program[value]);
    let audited =
        operations.filter(|it| program.frames(it.origin.site).any(|it| it.function == "subject"));
    let named = audited.filter_map(|operation| match operation.op {
        Op::Unary(op, _) => Some(format!("{op:?}")),
        Op::Binary(op, ..) => Some(format!("{op:?}")),
        Op::Fma(..) => Some("Fma".to_owned()),
        Op::Select(..) => Some("Select".to_owned()),
        Op::Merge(..) => Some("Merge".to_owned()),
        Op::Repeat(_) => Some("Repeat".to_owned()),
        _ => None,
    });
    named.collect()
}
