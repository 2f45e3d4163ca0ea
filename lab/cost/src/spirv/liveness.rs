//! Estimates the registers in use, by the live intervals of Poletto and Sarkar's linear scan.
//!
//! A copy or a part of a value shares that value's registers, and arguments are the caller's.

use rspirv::spirv::{Op, Word};
use rustc_hash::FxHashMap;

use super::facts::Facts;
use super::flow::Flow;
use super::operands::{id_at, ids};
use super::values::Values;

struct Interval {
    /// Unset for a variable that nothing has touched yet.
    first: Option<usize>,
    last: usize,
    components: u64,
}

/// The components that are live as each step starts.
pub(super) fn live_components(facts: &Facts<'_>, flow: &Flow<'_>, values: &Values) -> Vec<u64> {
    let mut changes = vec![0_i128; flow.steps.len() + 1];
    for interval in intervals(facts, flow, values) {
        if let Some(first) = interval.first {
            changes[first + 1] += i128::from(interval.components);
            changes[interval.last.max(first) + 1] -= i128::from(interval.components);
        }
    }
    let running = changes.iter().scan(0, |live, change| {
        *live += change;
        Some(u64::try_from(*live).unwrap_or(u64::MAX))
    });
    running.take(flow.steps.len()).collect()
}

fn intervals(facts: &Facts<'_>, flow: &Flow<'_>, values: &Values) -> Vec<Interval> {
    let mut intervals = Vec::<Interval>::new();
    let mut holders = FxHashMap::<Word, usize>::default();
    for (now, step) in flow.steps.iter().enumerate() {
        let instruction = step.instruction;
        let (opcode, source) = (instruction.class.opcode, id_at(instruction, 0));
        let holder = |id: Option<Word>| holders.get(&id?).copied();
        if let (Op::Store, Some(variable)) = (opcode, source) {
            let stored = id_at(instruction, 1);
            if values.only_value(facts, variable).is_some() {
                let shared = holder(stored);
                holders.extend(shared.map(|index| (variable, index)));
                continue;
            }
            // naga's HLSL and GLSL zero every variable at the top of its function.
            if stored.is_some_and(|value| facts.is_constant(value)) {
                continue;
            }
        }
        for index in ids(instruction).filter_map(|id| holder(Some(id))) {
            let interval = &mut intervals[index];
            let first = *interval.first.get_or_insert(now);
            // A value from before a loop is needed on every iteration.
            let entered = flow.loops_around(step.place).map(|index| &flow.loops[index].steps);
            let outermost = entered.take_while(|steps| steps.start > first).last();
            interval.last = interval.last.max(outermost.map_or(now, |steps| steps.end - 1));
        }
        let Some((id, ty)) = instruction.result_id.zip(instruction.result_type) else { continue };
        let first = match opcode {
            Op::Variable if values.only_value(facts, id).is_some() => continue,
            Op::Variable => None,
            Op::Load if source.is_some_and(|pointer| values.pointer(pointer).varies) => Some(now),
            Op::Load
            | Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::CompositeExtract
            | Op::Bitcast
            | Op::CopyObject => {
                let shared = holder(source);
                holders.extend(shared.map(|index| (id, index)));
                continue;
            }
            _ => Some(now),
        };
        holders.insert(id, intervals.len());
        intervals.push(Interval { first, last: now, components: facts.components(ty) });
    }
    intervals
}
