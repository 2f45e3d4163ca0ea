//! Carries facts about values forwards, through loops and memory, until they settle.

use fp64_lab_evaluator::ir::{Op, Program, Type, Value};
use rustc_hash::FxHashMap;

use super::context::is_sealed;

/// What may be true of a value. It only grows as paths join, and the default says nothing.
pub trait Fact: Copy + Default + PartialEq {
    fn join(self, other: Self) -> Self;

    /// What may be true of any operand of an operation.
    fn of_operands(op: &Op, facts: &[Self]) -> Self {
        op.operands().map(|operand| facts[operand.index()]).fold(Self::default(), Self::join)
    }
}

/// Memory from which a compiler may forward a store to a load of the same type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Memory {
    Binding(u32, Option<u32>),
    /// Workgroup memory, atomics and whatever else the evaluator does not model.
    Other,
}

/// Each value's fact. `step` gives it from the facts so far, and a load also gets what was stored.
pub fn solve<F: Fact>(program: &Program, step: impl Fn(Value, &[F]) -> F) -> Vec<F> {
    let has_loop = program.operations().any(|(_, x)| matches!(x.op, Op::Repeat(_)));
    let mut facts = vec![F::default(); program.size()];
    let mut stored: FxHashMap<(Memory, Type), F> = FxHashMap::default();
    loop {
        let mut changed = false;
        for (value, operation) in program.operations() {
            let mut fact = facts[value.index()].join(step(value, &facts));
            if let Some((memory, written)) = access(program, &operation.op) {
                for &operand in written {
                    let cell = stored.entry((memory, program[operand].ty)).or_default();
                    let old = std::mem::replace(cell, cell.join(facts[operand.index()]));
                    changed |= *cell != old;
                }
                fact = stored.get(&(memory, operation.ty)).map_or(fact, |&cell| fact.join(cell));
            }
            changed |= std::mem::replace(&mut facts[value.index()], fact) != fact;
        }
        if !changed || !has_loop {
            return facts;
        }
    }
}

/// The memory that an operation reads or writes, and the values that it may put there.
fn access<'p>(program: &Program, op: &'p Op) -> Option<(Memory, &'p [Value])> {
    let (at, written) = match op {
        Op::Load(at) if !program[at.buffer].read_only => (at, &[][..]),
        Op::Store(at, value) => (at, std::slice::from_ref(value)),
        Op::Opaque(opaque) if !is_sealed(opaque) => return Some((Memory::Other, &opaque.operands)),
        _ => return None,
    };
    Some((Memory::Binding(program[at.buffer].group, program[at.buffer].binding), written))
}
