//! Where a driver that inlines uniforms would take a fence word with them.
//!
//! Mesa looks for a condition, or a value kept in memory, that is made only of uniforms and
//! constants. It compiles the shader again with each of those uniforms replaced by its value.

use fp64_lab_evaluator::ir::{Binary, Op, Opaque, Program, ResourceClass, Type, Unary, Value};

use super::dataflow::{Fact, solve};
use super::words::Place;
use crate::graph::{Role, constant};

/// Values behind an operand that are searched for one that makes its operation fold.
const MAX_SOURCES: usize = 32;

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
pub fn inlined_at(program: &Program, word: Place) -> Vec<Value> {
    let facts = solve(program, |value, facts| step(program, word, value, facts));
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

fn step(program: &Program, word: Place, value: Value, facts: &[Uniformity]) -> Uniformity {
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
    Uniformity { uniform: uniform || may_fold(program, op), with_word }
}

/// Whether an operation may be a constant although its operands vary, as `x - x` and `n >> 31u` may.
fn may_fold(program: &Program, op: &Op) -> bool {
    use Binary::*;
    let &Op::Binary(binary, a, b) = op else { return false };
    match binary {
        FMul => [a, b]
            .iter()
            .flat_map(|&x| sources(program, x))
            .any(|x| constant(program, x) == Some(0.0)),
        FSub | FDiv | Sub | Xor => {
            let left = sources(program, a);
            sources(program, b).iter().any(|source| left.contains(source))
        }
        FAdd => {
            [(a, b), (b, a)].iter().any(|&(x, y)| program[x].op == Op::Unary(Unary::FNegate, y))
        }
        Add => false,
        // An OR fence is this too, and only a literal is sure to set every bit.
        Or => [a, b].iter().any(|&x| matches!(program[x].op, Op::Constant(_))),
        _ => Role::of(op) == Role::Bits && program[a].ty != Type::Bool && !binary.is_comparison(),
    }
}

/// The values that a value may be a plain copy of, itself included.
fn sources(program: &Program, value: Value) -> Vec<Value> {
    let (mut found, mut next) = (vec![value], 0);
    while let Some(&copy) = found.get(next).filter(|_| found.len() < MAX_SOURCES) {
        next += 1;
        if let Op::Select(_, a, b) | Op::Merge(_, a, b) | Op::Carried { initial: a, next: b } =
            program[copy].op
        {
            for source in [a, b] {
                found.extend((!found.contains(&source)).then_some(source));
            }
        }
    }
    found
}
