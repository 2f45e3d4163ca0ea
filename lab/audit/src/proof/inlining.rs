//! Where a driver that inlines uniforms would take a fence word with them.
//!
//! Mesa looks for a condition, or a value kept in memory, that is made only of uniforms and
//! constants. It compiles the shader again with each of those uniforms replaced by its value.

use fp64_lab_evaluator::ir::{Op, Opaque, Program, ResourceClass, ScopeId, Type, Unary, Value};
use rustc_hash::FxHashSet;

use super::bits::sign_change;
use super::constants::{cancels, copies};
use super::dataflow::{Fact, solve};
use super::words::{Fences, Place};
use crate::graph::Role;

/// Operations between a loop's test and its constants that are followed.
const MAX_DEPTH: usize = 12;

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
    let passes = Passes::of(program);
    let facts = solve(program, |value, facts| step(&passes, fences, word, value, facts));
    let is_condition = |value: Value| program[value].ty == Type::Bool;
    let is_cause = |&(value, _): &(Value, _)| match &program[value].op {
        op if is_kept_in_memory(program, value) => {
            op.operands().any(|x| facts[passes.as_read_by(value, x).index()].with_word)
        }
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

/// The loops that are sure to repeat, as `for (var i = 0; i < 16; i++)` is.
struct Passes<'p> {
    program: &'p Program,
    repeating: FxHashSet<ScopeId>,
}

impl<'p> Passes<'p> {
    fn of(program: &'p Program) -> Self {
        let repeating = program.operations().filter_map(|(_, operation)| {
            let Op::Repeat(again) = operation.op else { return None };
            let first = in_first_pass(program, operation.scope, again, MAX_DEPTH)?;
            (first != 0).then_some(operation.scope)
        });
        Self { program, repeating: repeating.collect() }
    }

    /// What `user` gets for an operand. After such a loop, a variable no longer has its first value.
    fn as_read_by(&self, user: Value, operand: Value) -> Value {
        let (program, scope) = (self.program, self.program[operand].scope);
        let is_after =
            || self.repeating.contains(&scope) && !program.is_within(program[user].scope, scope);
        match program[operand].op {
            Op::Carried { next, .. } if is_after() => next,
            _ => operand,
        }
    }
}

/// The bits of a value in the first pass of a loop, if integer code on constants alone gives them.
fn in_first_pass(program: &Program, scope: ScopeId, value: Value, depth: usize) -> Option<u64> {
    let operand = |x: Value| {
        let depth = depth.checked_sub(1).filter(|_| !program[x].ty.is_float())?;
        in_first_pass(program, scope, x, depth)
    };
    match program[value].op {
        Op::Constant(bits) => Some(bits),
        _ if value == program[scope].condition => operand(Value::TRUE),
        Op::Carried { initial, .. } if program[value].scope == scope => operand(initial),
        Op::Binary(binary, a, b) => Some(binary.apply(program[a].ty, operand(a)?, operand(b)?)),
        _ => None,
    }
}

fn step(
    passes: &Passes,
    fences: &Fences,
    word: Place,
    value: Value,
    facts: &[Uniformity],
) -> Uniformity {
    let program = passes.program;
    let (op, at) = (&program[value].op, |x: Value| facts[passes.as_read_by(value, x).index()]);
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
    let with_word = uniform && (is_word || op.operands().any(|x| at(x).with_word));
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
