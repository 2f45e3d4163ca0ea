//! The loops that FXC unrolls, and how often.
//!
//! Three things force it: `[unroll]`; a write at an index that varies to a local vector, matrix or
//! array in a struct, which its registers cannot address (X3550); and a derivative in a loop that
//! some pixels leave before others (X3570). The second forces every loop around that one too.
//!
//! It also chooses to unroll a loop of plain arithmetic that has a constant count. That is common in
//! GLSL, and never happens to naga's loops, which have a second exit.

use std::collections::{BTreeMap, BTreeSet};

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, StorageClass, Word};
use rustc_hash::FxHashMap;

use super::facts::Facts;
use super::flow::{Flow, Place, Step};
use super::kinds::{between, keeps_loop};
use super::operands::{callee, id_at, ids};
use super::sources::Sources;
use super::values::Values;

/// FXC gives up on unrolling after this many iterations (X3511).
const MOST_ITERATIONS: u64 = 1024;

/// The most iterations that FXC unrolls by choice.
const MOST_CHOSEN_ITERATIONS: u64 = 253;

/// What a function has that may make FXC unroll a loop around a call of it.
#[derive(Clone, Default)]
pub(super) struct Causes {
    derivative: bool,
    /// Whether it has something for which FXC does not choose to unroll such a loop.
    keeps_loop: bool,
    /// Whether a write forces one of its loops.
    forced_loop: bool,
    /// The positions of the parameters that choose a written component.
    indices: BTreeSet<usize>,
    /// The positions of those that end a forced loop.
    bounds: BTreeSet<usize>,
}

#[derive(Default)]
pub(super) struct Unrolling {
    /// The iterations, where they are known, of each forced loop.
    pub forced: BTreeMap<usize, Option<u64>>,
    /// The iterations of each loop that FXC unrolls by choice.
    pub chosen: BTreeMap<usize, u64>,
    pub for_callers: Causes,
    /// Whether a component is written at an index that no unrolling makes constant.
    pub has_unaddressable_write: bool,
    /// Whether a forced loop has no end that FXC can reach.
    pub has_endless_loop: bool,
    /// The copies of each loop's body.
    copies: Vec<u64>,
}

/// The ways out of one loop.
#[derive(Clone, Default)]
struct Exits<'a> {
    counter: Option<Counter>,
    conditions: Vec<&'a Instruction>,
}

impl Unrolling {
    pub fn new(
        facts: &Facts<'_>,
        flow: &Flow<'_>,
        values: &Values,
        parameters: &[Instruction],
        callees: &FxHashMap<Word, Causes>,
    ) -> Self {
        let reader = Reader { facts, flow, values };
        let exits = reader.exits();
        let mut unrolling = Self::default();
        let positions = |sources: &Sources| -> Vec<usize> {
            let feeds = |id| sources.values.contains(&id);
            (0..parameters.len())
                .filter(|at| parameters[*at].result_id.is_some_and(feeds))
                .collect()
        };
        let mut forced: Vec<bool> = flow.loops.iter().map(|each| each.asks_to_unroll).collect();
        let mut has_derivative = vec![false; flow.loops.len()];
        let mut kept = vec![false; flow.loops.len()];
        flow.loops.iter().filter_map(|each| each.parent).for_each(|parent| kept[parent] = true);
        unrolling.for_callers.keeps_loop = !flow.loops.is_empty();
        for step in &flow.steps {
            let called = callee(step.instruction).and_then(|id| callees.get(&id));
            if called.is_some_and(|c| c.keeps_loop) || keeps_loop(step.instruction) {
                unrolling.for_callers.keeps_loop = true;
                step.place.in_loop.into_iter().for_each(|index| kept[index] = true);
            }
            if called.is_some_and(|c| c.derivative) || is_derivative(step.instruction.class.opcode)
            {
                unrolling.for_callers.derivative = true;
                flow.loops_around(step.place).for_each(|index| has_derivative[index] = true);
            }
            let arguments = |positions: &BTreeSet<usize>| {
                reader.sources(positions.iter().filter_map(|at| id_at(step.instruction, at + 1)))
            };
            let (index, bound) = match (reader.written_component(step), called) {
                (Some(index), _) => (reader.sources([index]), Sources::default()),
                (None, Some(called)) => (arguments(&called.indices), arguments(&called.bounds)),
                (None, None) => continue,
            };
            unrolling.has_unaddressable_write |= index.is_run_time();
            unrolling.has_endless_loop |= bound.is_run_time();
            unrolling.for_callers.indices.extend(positions(&index));
            unrolling.for_callers.bounds.extend(positions(&bound));
            let mut forces_the_rest = called.is_some_and(|called| called.forced_loop);
            let feeds = |each: usize, needed: &Sources| {
                let varies = || match exits[each].counter {
                    Some(counter) => needed.values.contains(&counter.variable),
                    None => needed.values.iter().any(|variable| reader.changes(each, *variable)),
                };
                needed.has_mutable && !needed.is_run_time() && varies()
            };
            for each in flow.loops_around(step.place) {
                forces_the_rest |= feeds(each, &index) || feeds(each, &bound);
                forced[each] |= forces_the_rest;
            }
            unrolling.for_callers.forced_loop |= forces_the_rest;
        }
        for (index, each) in flow.loops.iter().enumerate() {
            let mut copies = each.parent.map_or(1, |parent| unrolling.copies[parent]);
            let conditions = || reader.conditions(&exits[index]);
            if forced[index] || (has_derivative[index] && conditions().any(|c| c.may_diverge())) {
                let counter = exits[index].counter;
                let iterations = counter.and_then(|counter| counter.iterations);
                unrolling.forced.insert(index, iterations);
                match &conditions().filter(|c| !c.is_run_time()).collect::<Vec<_>>()[..] {
                    [] => unrolling.has_endless_loop = true,
                    [_] if counter.is_some() => unrolling.has_endless_loop |= iterations.is_none(),
                    // A uniform bound would spare a loop that only a derivative forces.
                    [only] if forced[index] => unrolling.for_callers.bounds.extend(positions(only)),
                    _ => {}
                }
                copies = copies.saturating_mul(iterations.unwrap_or(1).max(1));
            } else if let Some(Counter { iterations: Some(count), .. }) = exits[index].counter
                && (1..=MOST_CHOSEN_ITERATIONS).contains(&count)
                && !kept[index]
            {
                unrolling.chosen.insert(index, count);
                copies = copies.saturating_mul(count);
            }
            unrolling.copies.push(copies);
        }
        unrolling
    }

    /// The copies that unrolling makes of the code at a place.
    pub fn copies(&self, place: Place) -> u64 {
        place.in_loop.map_or(1, |index| self.copies[index])
    }

    /// Whether the loop is gone once FXC has unrolled it.
    pub fn removes(&self, index: usize) -> bool {
        self.forced.get(&index).is_some_and(Option::is_some) || self.chosen.contains_key(&index)
    }
}

fn is_derivative(opcode: Op) -> bool {
    matches!(opcode, Op::ImageSampleImplicitLod | Op::ImageSampleDrefImplicitLod)
        || between(opcode, Op::DPdx, Op::FwidthCoarse)
}

/// A variable that steps by a constant, from a constant, until it meets a constant.
#[derive(Clone, Copy)]
struct Counter {
    variable: Word,
    iterations: Option<u64>,
}

struct Reader<'a> {
    facts: &'a Facts<'a>,
    flow: &'a Flow<'a>,
    values: &'a Values,
}

impl<'a> Reader<'a> {
    fn sources(&self, values: impl IntoIterator<Item = Word>) -> Sources {
        Sources::of(self.facts, self.flow, self.values, values).across_functions(self.facts)
    }

    fn exits(&self) -> Vec<Exits<'a>> {
        let mut exits = vec![Exits::default(); self.flow.loops.len()];
        for Step { instruction, place } in &self.flow.steps {
            let Some(index) = place.in_loop else { continue };
            let leaves = |label| self.flow.breaks(label, &self.flow.loops[index]);
            if instruction.class.opcode == Op::BranchConditional
                && ids(instruction).skip(1).any(leaves)
            {
                let exits = &mut exits[index];
                exits.counter = exits.counter.or_else(|| self.counter(index, instruction));
                exits.conditions.push(instruction);
            }
        }
        exits
    }

    /// What each exit tests, but for `while (true)` and the 64-bit bound that naga adds.
    fn conditions(&self, exits: &Exits<'_>) -> impl Iterator<Item = Sources> {
        let is_bound = |id: &Word| self.facts.name(*id).starts_with("loop_bound");
        let tested = exits.conditions.iter().filter_map(|branch| id_at(branch, 0));
        let sources = tested.filter(|id| !self.facts.is_constant(*id)).map(|id| self.sources([id]));
        sources.filter(move |sources| !sources.values.iter().any(is_bound))
    }

    /// Whether the loop assigns to a variable that has more than one value.
    fn changes(&self, index: usize, variable: Word) -> bool {
        let (stores, steps) = (self.values.stores(variable), &self.flow.loops[index].steps);
        stores.len() > 1 && stores.iter().any(|store| steps.contains(&store.step))
    }

    /// The index, if the step writes to registers at one that varies and that they cannot address.
    fn written_component(&self, step: &Step<'_>) -> Option<Word> {
        match step.instruction.class.opcode {
            Op::Store => {
                let pointer = id_at(step.instruction, 0)?;
                let storage = self.facts.storage(pointer)?;
                let in_registers =
                    matches!(storage, StorageClass::Function | StorageClass::Private);
                self.values.pointer(pointer).component.filter(|_| in_registers)
            }
            Op::VectorInsertDynamic => id_at(step.instruction, 2),
            _ => None,
        }
    }

    /// The loop's counter, if `branch` leaves the loop by testing one.
    fn counter(&self, index: usize, branch: &Instruction) -> Option<Counter> {
        let this_loop = &self.flow.loops[index];
        let breaks = |arm| id_at(branch, arm).is_some_and(|to| self.flow.breaks(to, this_loop));
        let mut stays_when = [(2, true), (1, false)].into_iter().find(|(arm, _)| breaks(*arm))?.1;
        let mut test = self.producer(id_at(branch, 0)?)?;
        if test.class.opcode == Op::LogicalNot {
            (test, stays_when) = (self.producer(id_at(test, 0)?)?, !stays_when);
        }
        let (left, right) = (id_at(test, 0)?, id_at(test, 1)?);
        let variable = self.loaded(left).or_else(|| self.loaded(right))?;

        let stores = self.values.stores(variable);
        let start = stores.iter().rfind(|store| store.step < this_loop.steps.start)?;
        let mut inside = stores.iter().filter(|store| this_loop.steps.contains(&store.step));
        let (Some(update), None) = (inside.next(), inside.next()) else { return None };
        let stride = self.stride(variable, update.value?)?;

        let mut value = self.number(start.value?)?;
        let mut iterations = 0;
        while iterations <= MOST_ITERATIONS {
            let side =
                |id| if self.loaded(id) == Some(variable) { Some(value) } else { self.number(id) };
            if compare(test.class.opcode, side(left)?, side(right)?)? != stays_when {
                return Some(Counter { variable, iterations: Some(iterations) });
            }
            (value, iterations) = (value + stride, iterations + 1);
        }
        Some(Counter { variable, iterations: None })
    }

    /// What `update` adds to the variable.
    fn stride(&self, variable: Word, update: Word) -> Option<f64> {
        let sum = self.producer(update)?;
        let amount = self.number(id_at(sum, 1)?)?;
        match sum.class.opcode {
            _ if self.loaded(id_at(sum, 0)?)? != variable => None,
            // naga's HLSL adds signed numbers as unsigned ones.
            Op::IAdd => Some((amount as i64 as i32).into()),
            Op::ISub => Some(-f64::from(amount as i64 as i32)),
            Op::FAdd => Some(amount),
            Op::FSub => Some(-amount),
            _ => None,
        }
    }

    fn producer(&self, id: Word) -> Option<&Instruction> {
        self.facts.definition(self.values.original(id))
    }

    fn loaded(&self, id: Word) -> Option<Word> {
        id_at(self.producer(id).filter(|value| value.class.opcode == Op::Load)?, 0)
    }

    fn number(&self, id: Word) -> Option<f64> {
        self.facts.number(self.values.original(id))
    }
}

fn compare(opcode: Op, left: f64, right: f64) -> Option<bool> {
    Some(match opcode {
        Op::IEqual => left == right,
        Op::INotEqual => left != right,
        Op::ULessThan | Op::SLessThan | Op::FOrdLessThan => left < right,
        Op::ULessThanEqual | Op::SLessThanEqual | Op::FOrdLessThanEqual => left <= right,
        Op::UGreaterThan | Op::SGreaterThan | Op::FOrdGreaterThan => left > right,
        Op::UGreaterThanEqual | Op::SGreaterThanEqual | Op::FOrdGreaterThanEqual => left >= right,
        _ => return None,
    })
}
