//! Writes `clamp(x, low, high)` as `min(max(x, low), high)` where its bounds may cross.
//!
//! WGSL then allows a `clamp` that result or the median of the three, and no fence settles which.

use std::collections::HashSet;
use std::path::Path;

use fp64_lab_evaluator::ir::{Binary, Op, Program, Value};
use fp64_lab_source::{Edit, wgsl_tokens};

use crate::Subject;
use crate::graph::constant;
use crate::harden::draft::Draft;
use crate::harden::syntax::{Tokens, call_end};

/// The edits that write out each such `clamp` that `subject` reaches, if there is one.
pub fn written_out(draft: &Draft, subject: &Subject) -> Option<Vec<Edit>> {
    let whole = draft.source();
    let mut open: HashSet<(&Path, usize)> = HashSet::new();
    for program in subject.units.iter().filter_map(|unit| unit.simplified().ok()) {
        let calls = program.operations().filter(|&(value, _)| has_open_bounds(program, value));
        let offsets = calls.filter_map(|(value, _)| subject.offset(program, value));
        open.extend(offsets.filter_map(|offset| subject.source.origin(offset)));
    }
    let text = whole.text();
    let tokens: Vec<(usize, &str)> = wgsl_tokens(text).collect();
    let (mut edits, mut is_shadowed) = (Vec::new(), false);
    for window in tokens.windows(3) {
        match *window {
            [_, (at, name @ "clamp"), _] if whole.origin(at).is_some_and(|x| open.contains(&x)) => {
                let arguments = Tokens::new(text, at..call_end(text, at)?).arguments()?;
                let end = arguments.get(1)?.end;
                let both = [(at..at + name.len(), "min(max"), (end..end, ")")];
                if both.iter().all(|(span, _)| draft.may_edit(span.clone())) {
                    edits.extend(both);
                }
            }
            [(_, before), (_, "min" | "max"), (_, after)] => {
                is_shadowed |= match before {
                    "fn" | "struct" | "alias" => true,
                    "." => false,
                    _ => after != "(",
                };
            }
            _ => {}
        }
    }
    edits.sort_by_key(|(span, _)| span.start);
    let is_possible = !edits.is_empty() && !is_shadowed;
    is_possible.then(|| edits.into_iter().map(|(span, new)| (span, new.to_owned())).collect())
}

/// Whether it ends a built-in `min(max(x, low), high)` whose bounds are not both literals.
fn has_open_bounds(program: &Program, value: Value) -> bool {
    let Op::Binary(Binary::FMin, raised, high) = program[value].op else { return false };
    let Op::Binary(Binary::FMax, _, low) = program[raised].op else { return false };
    program[value].origin.compound.is_some()
        && constant(program, low).and(constant(program, high)).is_none()
}
