//! What reaches a function from the rest of its module: through private variables and results.

use rspirv::dr::{Instruction, Module};
use rspirv::spirv::{Op, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::Facts;
use super::sources::MOST_VALUES;
use super::{callee, id_at, ids};

/// The values that are stored in each variable, returned by each function or given to each parameter.
pub(super) struct Inflows(FxHashMap<Word, Vec<Word>>);

impl Inflows {
    pub fn new(module: &Module, facts: &Facts<'_>) -> Self {
        let parameters: FxHashMap<Option<Word>, &[Instruction]> =
            module.functions.iter().map(|each| (each.def_id(), &each.parameters[..])).collect();
        let mut inflows = FxHashMap::<Word, Vec<Word>>::default();
        let mut add = |target: Option<Word>, value: Option<Word>| {
            if let Some((target, value)) = target.zip(value) {
                inflows.entry(target).or_default().push(value);
            }
        };
        for function in &module.functions {
            for instruction in function.all_inst_iter() {
                let operand = |index| id_at(instruction, index);
                match instruction.class.opcode {
                    Op::Store => add(operand(0).map(|to| base(facts, to)), operand(1)),
                    Op::ReturnValue => add(function.def_id(), operand(0)),
                    Op::FunctionCall => {
                        let taken = parameters.get(&callee(instruction)).copied();
                        for (at, parameter) in taken.unwrap_or_default().iter().enumerate() {
                            add(parameter.result_id, operand(at + 1));
                        }
                    }
                    _ => {}
                }
            }
        }
        Self(inflows)
    }

    /// Whether a private variable, or a call's result, may hold what is read at run time.
    ///
    /// A struct is not followed, since FXC knows its constant members from the others.
    pub fn is_run_time(&self, facts: &Facts<'_>, start: impl Iterator<Item = Word>) -> bool {
        // A call's arguments are its own, but a private variable may have been set by any call.
        let mut waiting: Vec<(Word, bool)> = start.map(|id| (id, false)).collect();
        let mut seen = FxHashSet::default();
        while let Some((id, by_any_call)) = waiting.pop().filter(|_| seen.len() < MOST_VALUES) {
            let Some(value) = facts.definition(id).filter(|_| seen.insert((id, by_any_call)))
            else {
                continue;
            };
            let (holder, by_any_call) = match (value.class.opcode, facts.storage(id)) {
                (Op::Variable, Some(StorageClass::Private)) | (Op::FunctionCall, _)
                    if facts.holds_struct(id) =>
                {
                    continue;
                }
                (Op::Variable, Some(StorageClass::Function)) => (id, by_any_call),
                (Op::Variable, Some(StorageClass::Private)) => (id, true),
                (Op::Variable, _) => return true,
                (Op::FunctionParameter, _) if by_any_call => (id, true),
                (Op::FunctionCall, _) => (callee(value).unwrap_or(id), by_any_call),
                _ => {
                    waiting.extend(ids(value).map(|operand| (operand, by_any_call)));
                    continue;
                }
            };
            let inflows = self.0.get(&holder).into_iter().flatten().take(MOST_VALUES);
            waiting.extend(inflows.map(|&inflow| (inflow, by_any_call)));
        }
        false
    }
}

/// The variable or parameter that a pointer leads into.
fn base(facts: &Facts<'_>, pointer: Word) -> Word {
    let is_chain =
        |x: &&Instruction| matches!(x.class.opcode, Op::AccessChain | Op::InBoundsAccessChain);
    let outer = |&id: &Word| id_at(facts.definition(id).filter(is_chain)?, 0);
    std::iter::successors(Some(pointer), outer).take(MOST_VALUES).last().unwrap_or(pointer)
}
