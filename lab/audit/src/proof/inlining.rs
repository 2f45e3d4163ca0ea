//! Where a driver that inlines uniforms would take a fence word with them.
//!
//! Mesa looks for a condition, or a value kept in memory, that is made only of uniforms and
//! constants. It compiles the shader again with each of those uniforms replaced by its value.

use fp64_lab_evaluator::ir::{Op, Opaque, Program, ResourceClass, Type, Unary, Value};

use super::bits::sign_change;
use super::constants::{cancels, copies};
use super::dataflow::{Fact, solve};
use super::words::{Fences, Place};
use crate::graph::Role;

#[derive(Clone, Copy, Default, PartialEq)]
struct Uniformity {
    /// It may be made only of uniforms and constants.
    uniform: bool,
    /// It may be made only of those, with the word among them.
    with_word: bool,
}

impl Fact for Uniformity {
    fn join(self, other: Self) -> Self {
        Self { uniform: self.uniform | other.uniform, with_word: self.with_word | other.with_word }
    }
}

/// Each operation for whose sake a driver may inline a word that is a uniform.
pub fn inlined_at(program: &Program, fences: &Fences, word: Place) -> Vec<Value> {
    let facts = solve(program, |value, facts| step(program, fences, word, value, facts));
    let is_condition = |value: Value| program[value].ty == Type::Bool;
    let is_cause = |&(value, _): &(Value, _)| match &program[value].op {
        op if is_kept_in_memory(program, value) => Uniformity::of_operands(op, &facts).with_word,
        op => {
            facts[value.index()].with_word
                && is_condition(value)
                && !op.operands().any(is_condition)
        }
    };
    program.operations().filter(is_cause).map(|(value, _)| value).collect()
}

/// Whether its operands are outputs, or elements of a variable that has a computed index.
fn is_kept_in_memory(program: &Program, value: Value) -> bool {
    match &program[value].op {
        Op::Output(..) => true,
        Op::Opaque(opaque) => opaque.name == Opaque::STAGE_OUTPUT,
        Op::Store(at, _) => program[at.buffer].binding.is_none(),
        Op::Select(..) => program[value]
            .origin
            .compound
            .is_some_and(|x| program.compound_name(x) == Program::INDEXING),
        _ => false,
    }
}

fn step(
    program: &Program,
    fences: &Fences,
    word: Place,
    value: Value,
    facts: &[Uniformity],
) -> Uniformity {
    let (op, at) = (&program[value].op, |x: Value| facts[x.index()]);
    let all_are_uniform = || op.operands().all(|operand| at(operand).uniform);
    let uniform = match *op {
        Op::Constant(_) => true,
        Op::Load(at) => program[at.buffer].class == ResourceClass::Uniform && all_are_uniform(),
        Op::Unary(..) | Op::Binary(..) | Op::Fma(..) => all_are_uniform(),
        Op::Select(condition, a, b) => at(condition).uniform && (at(a).uniform || at(b).uniform),
        // A compiler may copy the code after a join for each path, or for a loop's first pass.
        Op::Merge(_, a, b) | Op::Carried { initial: a, next: b } => at(a).uniform || at(b).uniform,
        _ => false,
    };
    let is_word =
        matches!(op, Op::Load(_)) && Place::of(program, op).is_some_and(|x| x.overlaps(word));
    let with_word = uniform && (is_word || Uniformity::of_operands(op, facts).with_word);
    Uniformity { uniform: uniform || !keeps_varying(program, fences, value), with_word }
}

/// Whether an operation is sure to vary if an operand does. Any other may fold to a constant, as
/// `x - x`, `n < 0u` and `n + (0u - n)` do.
fn keeps_varying(program: &Program, fences: &Fences, value: Value) -> bool {
    let op = &program[value].op;
    let is_literal = |x: &Value| matches!(program[*x].op, Op::Constant(_));
    match (Role::of(op), op) {
        (Role::Arithmetic | Role::Conversion, _) => !cancels(program, op),
        (Role::Reader | Role::Chooser, &Op::Binary(_, a, b)) => {
            let (left, right) = (copies(program, a), copies(program, b));
            !left.iter().chain(&right).any(is_literal) && !left.iter().any(|x| right.contains(x))
        }
        (_, Op::Unary(Unary::Bitcast | Unary::Not, _)) => true,
        (_, Op::Unary(..) | Op::Binary(..)) => {
            sign_change(program, op).is_some() || fences.words_at(value).next().is_some()
        }
        _ => true,
    }
}
