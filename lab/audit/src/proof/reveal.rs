//! What a test of a fenced value tells the compiler about the word.
//!
//! Where `x | z` is known to be zero, so is `z`. Two fenced values may compare in any way whatever
//! the word is, and so may a fenced value and a threshold; every other test is suspect.

use fp64_lab_evaluator::ir::{Binary, Op, Program, Type, Unary, Value};

use super::constants::{self, Known};
use super::flow::Flow;
use super::words::{Place, fence_words};
use crate::graph::{Role, constant, constant_bits};

/// Thresholds this many floats apart, or fewer, single a value out between them.
const NARROW: i64 = 16;

/// For each outcome of a condition, a test that may have given the word away.
#[derive(Clone, Copy, Default)]
struct Suspect {
    if_true: Option<Value>,
    if_false: Option<Value>,
}

impl Suspect {
    fn either(self) -> Option<Value> {
        self.if_true.or(self.if_false)
    }

    fn negated(self) -> Self {
        Self { if_true: self.if_false, if_false: self.if_true }
    }

    fn with(self, other: Self) -> Self {
        Self { if_true: self.if_true.or(other.if_true), if_false: self.if_false.or(other.if_false) }
    }
}

/// Each word that may be known where a fence is used, with the test that gives it away.
pub fn revealed(program: &Program, flows: &[Flow]) -> Vec<(Place, Value)> {
    words_behind(program, revealing(program, flows))
}

/// The suspect tests whose outcome is known where a fence is used.
pub fn revealing(program: &Program, flows: &[Flow]) -> Vec<Value> {
    let suspects = suspects(program, flows);
    let of = |value: Value| suspects[value.index()];
    let is_after_fence = |value: Value| flows[value.index()].after_fence;
    let mut tests = Vec::new();
    for (_, operation) in program.operations() {
        let guard = of(program[operation.scope].condition);
        if operation.op.operands().any(is_after_fence) {
            tests.extend(guard.if_true);
        }
        match operation.op {
            Op::Select(condition, a, b) | Op::Merge(condition, a, b) => {
                // A choice between constants carries the test's outcome to wherever it is used.
                let carries = !operation.ty.is_float() || !(is_after_fence(a) || is_after_fence(b));
                tests.extend(of(condition).if_true.filter(|_| carries || is_after_fence(a)));
                tests.extend(of(condition).if_false.filter(|_| carries || is_after_fence(b)));
                tests.extend(of(a).either().or(of(b).either()));
            }
            Op::Unary(Unary::Not, _)
            | Op::Binary(Binary::And | Binary::AndNot | Binary::Or, ..) => {}
            ref op => tests.extend(op.operands().filter_map(|operand| of(operand).either())),
        }
        // The code after a `discard` knows that its condition was false.
        if matches!(operation.op, Op::Opaque(_)) {
            tests.extend(guard.either());
        }
    }
    tests.sort_unstable();
    tests.dedup();
    tests
}

fn suspects(program: &Program, flows: &[Flow]) -> Vec<Suspect> {
    let mut cuts: Vec<i64> =
        program.operations().flat_map(|(_, test)| cuts(program, flows, &test.op)).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let narrow: Vec<&[i64]> = cuts.windows(2).filter(|pair| pair[1] - pair[0] <= NARROW).collect();
    let narrow = narrow.concat();
    let known = constants::known(program);

    let mut suspects: Vec<Suspect> = Vec::with_capacity(flows.len());
    for (value, operation) in program.operations() {
        let of = |operand: Value| suspects[operand.index()];
        let suspect = match operation.op {
            _ if operation.ty != Type::Bool => Suspect::default(),
            Op::Unary(Unary::Not, a) => of(a).negated(),
            Op::Binary(Binary::And | Binary::Or, a, b) => of(a).with(of(b)),
            Op::Binary(Binary::AndNot, a, b) => of(a).with(of(b).negated()),
            Op::Binary(..) => comparison(program, flows, &known, value, &narrow),
            _ => Suspect::default(),
        };
        suspects.push(suspect);
    }
    suspects
}

fn comparison(
    program: &Program,
    flows: &[Flow],
    known: &[Known],
    test: Value,
    narrow: &[i64],
) -> Suspect {
    let op = &program[test].op;
    let &Op::Binary(binary, a, b) = op else { return Suspect::default() };
    let [left, right] = [a, b].map(|operand| flows[operand.index()]);
    let both = Suspect { if_true: Some(test), if_false: Some(test) };
    if left.word_bit == 0 && right.word_bit == 0 {
        return Suspect::default();
    }
    // Integers compare bit by bit, so constants that an unrolled loop supplies can tell as much.
    let is_constant = |x: Value| match Role::of(op) {
        Role::Bits => known[x.index()] != Known::Never,
        _ => constant_bits(program, x).is_some(),
    };
    if left.mangled || right.mangled || [a, b].iter().all(|&x| is_fixed(program, x, is_constant)) {
        return both;
    }
    if !left.unfenced && !right.unfenced {
        return Suspect::default();
    }
    // A threshold that only the compiler works out may be any, and so may be a narrow one.
    let is_folded = |x: Value| {
        known[x.index()] != Known::Never
            && flows[x.index()].word_bit == 0
            && constant(program, x).is_none()
    };
    match binary {
        Binary::FEqual | Binary::Equal => Suspect { if_false: None, ..both },
        Binary::FLessOrGreater | Binary::NotEqual => Suspect { if_true: None, ..both },
        _ if Role::of(op) == Role::Bits || is_folded(a) || is_folded(b) => both,
        _ if cuts(program, flows, op).iter().any(|cut| narrow.contains(cut)) => both,
        _ => Suspect::default(),
    }
}

/// Whether a value is a constant, with or without a fence. Comparing two of them tests the word.
fn is_fixed(program: &Program, value: Value, is_constant: impl Fn(Value) -> bool) -> bool {
    let bits = match program[value].op {
        Op::Unary(Unary::Bitcast, bits) => bits,
        _ => value,
    };
    is_constant(bits)
        || (!fence_words(program, bits).is_empty() && program[bits].op.operands().any(is_constant))
}

/// Where an ordering of a fenced value and a constant cuts the floats, counted in half steps.
fn cuts(program: &Program, flows: &[Flow], op: &Op) -> Vec<i64> {
    let &Op::Binary(order @ (Binary::FLess | Binary::FLessEqual), a, b) = op else {
        return Vec::new();
    };
    let (value, threshold, is_below) = match (constant(program, a), constant(program, b)) {
        (None, Some(threshold)) => (a, threshold, order == Binary::FLess),
        (Some(threshold), None) => (b, threshold, order == Binary::FLessEqual),
        _ => return Vec::new(),
    };
    if flows[value.index()].word_bit == 0 {
        return Vec::new();
    }
    // A device may read every subnormal as zero.
    let smallest_normal = i64::from(f32::MIN_POSITIVE.to_bits());
    let steps = (i64::from((threshold as f32).abs().to_bits()) - smallest_normal + 1).max(0);
    let cut = 2 * steps * threshold.signum() as i64 + if is_below { -1 } else { 1 };
    // Only a fence's own result is sure to have kept its sign.
    let is_plain = matches!(program[value].op,
        Op::Unary(Unary::Bitcast, bits) if !fence_words(program, bits).is_empty());
    if is_plain { vec![cut] } else { vec![cut, -cut] }
}

fn words_behind(program: &Program, tests: Vec<Value>) -> Vec<(Place, Value)> {
    let mut seen = vec![false; program.size()];
    let mut pending: Vec<(Value, Value)> = tests.into_iter().rev().map(|x| (x, x)).collect();
    let mut found = Vec::new();
    while let Some((value, test)) = pending.pop() {
        if std::mem::replace(&mut seen[value.index()], true) {
            continue;
        }
        let op = &program[value].op;
        found.extend(Place::of(program, op).zip(Some(test)));
        pending.extend(op.operands().map(|operand| (operand, test)));
        if matches!(op, Op::Load(address) if !program[address.buffer].read_only) {
            let stores =
                program.operations().filter(|(_, store)| matches!(store.op, Op::Store(..)));
            pending.extend(stores.map(|(store, _)| (store, test)));
        }
    }
    found
}
