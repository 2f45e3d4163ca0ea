//! Which values a compiler may know, on some path.
//!
//! It may know any literal, argument or resource: inside `if x == 1.0` it knows `x`. It knows a
//! fence's result only from such a comparison.

use fp64_lab_evaluator::ir::{Binary, Op, Program, Unary, Value};
use rustc_hash::FxHashSet;

use super::bits::{reads_integers, sign_change};
use super::words::{Fences, Known};
use crate::graph::{Role, constant};

/// By value, whether a compiler may know it.
pub fn may_be_constant(program: &Program, fences: &Fences) -> Vec<bool> {
    let mut known = vec![false; program.size()];
    loop {
        let mut changed = false;
        for (value, operation) in program.operations() {
            let mut learnt = Vec::from_iter(folds(program, fences, value, &known).then_some(value));
            if let Op::Binary(binary, a, b) = operation.op
                && binary.is_comparison()
                && may_single_out(program, binary, [a, b])
            {
                let sides = [(a, b), (b, a)].into_iter();
                let sides =
                    sides.filter(|(side, other)| known[other.index()] && !known[side.index()]);
                learnt.extend(sides.flat_map(|(side, _)| copies(program, side)));
            }
            for value in learnt {
                changed |= !std::mem::replace(&mut known[value.index()], true);
            }
        }
        if !changed {
            return known;
        }
    }
}

/// Whether a comparison may leave one value. Orderings count only near 0 and ±1, the values that
/// make an operation vanish.
fn may_single_out(program: &Program, binary: Binary, sides: [Value; 2]) -> bool {
    let is_far =
        |x: f64| x.abs() > f32::MIN_POSITIVE.into() && (x.abs() - 1.0).abs() > f32::EPSILON.into();
    !matches!(binary, Binary::FLess | Binary::FLessEqual)
        || !sides.into_iter().filter_map(|side| constant(program, side)).any(is_far)
}

fn folds(program: &Program, fences: &Fences, value: Value, known: &[bool]) -> bool {
    let (op, is_known) = (&program[value].op, |x: Value| known[x.index()]);
    let hides_known = |x: Value| match program[x].op {
        Op::Unary(Unary::Bitcast, bits) => fences.hidden(program, bits).is_some_and(is_known),
        _ => false,
    };
    let may_be_zero = |x: Value| is_known(x) && constant(program, x).is_none_or(|x| x == 0.0);
    if known[value.index()] || fences.words_at(value).next().is_some() {
        return false;
    }
    if let Some(originals) = copied(program, op) {
        return originals.into_iter().any(is_known);
    }
    match *op {
        _ if op.operands().all(is_known) || cancels(program, op) => true,
        // A factor may be zero, and a caller may pass one value for both operands.
        Op::Binary(Binary::FMul, a, b) => may_be_zero(a) || may_be_zero(b),
        Op::Fma(a, b, c) => is_known(c) && (may_be_zero(a) || may_be_zero(b)),
        Op::Binary(Binary::FSub | Binary::FDiv, a, b) => hides_known(a) && hides_known(b),
        Op::Unary(..) | Op::Binary(..) => false,
        _ => true,
    }
}

/// Whether float arithmetic may be a constant whatever its operands are, as `x - x` is.
pub fn cancels(program: &Program, op: &Op) -> bool {
    if Role::of(op) != Role::Arithmetic {
        return false;
    }
    let behind: Vec<Vec<Value>> = op.operands().map(|x| copies(program, x)).collect();
    let any = |is: &dyn Fn(Value) -> bool| behind.iter().flatten().any(|&x| is(x));
    let is_shared = || matches!(&behind[..], [a, b] if a.iter().any(|x| b.contains(x)));
    // Fast-math may do anything with a chain of operations.
    any(&|x| Role::of(&program[x].op) == Role::Arithmetic)
        || match op {
            Op::Binary(Binary::FAdd, ..) => {
                is_shared() && any(&|x| sign_change(program, &program[x].op).is_some())
            }
            // A zero factor leaves only the addend of an `fma`, which may be a constant.
            Op::Binary(Binary::FMul, ..) | Op::Fma(..) => {
                behind[..2].iter().flatten().any(|&x| constant(program, x) == Some(0.0))
            }
            _ => is_shared(),
        }
}

/// The values that a value may be a copy of, give or take its sign and type, and itself.
pub fn copies(program: &Program, value: Value) -> Vec<Value> {
    let (mut found, mut seen) = (vec![value], FxHashSet::default());
    let mut next = 0;
    while let Some(&copy) = found.get(next) {
        next += 1;
        let originals = copied(program, &program[copy].op).into_iter().flatten();
        found.extend(originals.filter(|&original| seen.insert(original)));
    }
    found
}

/// What the `starts` are made of by copies, memory and integer code, each with one start that it
/// reaches. A test may equate any two of these, as `(a ^ b) == 0u` does. It also reaches through
/// arithmetic, since `x * 1.0` vanishes. Only a fence whose word is not `known` hides what is under it.
pub fn ingredients(
    program: &Program,
    fences: &Fences,
    known: &Known,
    starts: impl Iterator<Item = Value>,
) -> Vec<(Value, Value)> {
    let mut pending: Vec<(Value, Value)> = starts.map(|start| (start, start)).collect();
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let is_test =
        |op: &Op| reads_integers(op) || matches!(op, Op::Binary(test, ..) if test.is_comparison());
    let tests: FxHashSet<Value> =
        pending.iter().map(|&(start, _)| start).filter(|&x| is_test(&program[x].op)).collect();
    let mut forwarded = FxHashSet::default();
    while let Some((value, start)) = pending.pop() {
        let op = &program[value].op;
        if matches!(op, Op::Constant(_)) || !seen.insert(value) {
            continue;
        }
        found.push((value, start));
        if fences.words_at(value).next().is_some() {
            if !fences.words_at(value).any(|word| known.spares(word)) {
                // Where either operand could be the word, each could be what the other hid.
                let is_hidden = |x: &Value| fences.words_at(value).any(|word| word.operand != *x);
                pending.extend(op.operands().filter(is_hidden).map(|x| (x, start)));
            }
            continue;
        }
        let may_vanish = Role::of(op) == Role::Arithmetic && tests.contains(&start);
        match (copied(program, op), op) {
            (Some(originals), _) => pending.extend(originals.map(|original| (original, start))),
            // A compiler forwards a store to a load of the same address.
            (_, Op::Load(at)) if !program[at.buffer].read_only && forwarded.insert(at.buffer) => {
                pending.extend(program.operations().filter_map(|(_, store)| match store.op {
                    Op::Store(to, stored) if to.buffer == at.buffer => Some((stored, start)),
                    _ => None,
                }))
            }
            _ if is_integer_code(op) || may_vanish || tests.contains(&value) => {
                pending.extend(op.operands().map(|x| (x, start)))
            }
            _ => {}
        }
    }
    found
}

/// Whether an operation computes with integers, or compares them.
pub fn is_integer_code(op: &Op) -> bool {
    matches!(op, Op::Unary(..) | Op::Binary(..)) && Role::of(op) == Role::Bits
}

/// The operands of which an operation gives one, if that is all that it does.
pub fn copied(program: &Program, op: &Op) -> Option<[Value; 2]> {
    match *op {
        Op::Select(_, a, b)
        | Op::Merge(_, a, b)
        | Op::Carried { initial: a, next: b }
        | Op::Binary(Binary::FMin | Binary::FMax, a, b) => Some([a, b]),
        Op::Unary(Unary::Bitcast, a) => Some([a; 2]),
        _ => sign_change(program, op).map(|a| [a; 2]),
    }
}
