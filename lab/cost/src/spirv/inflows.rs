//! What reaches a function from the rest of its module: through private variables and results.

use rspirv::dr::{Instruction, Module};
use rspirv::spirv::{Op, Word};
use rustc_hash::FxHashMap;

use super::operands::{MOST_VALUES, callee, id_at};

/// The values that are stored in each variable, returned by each function or given to each parameter.
pub(super) struct Inflows(FxHashMap<Word, Vec<Word>>);

impl Inflows {
    /// `base` gives the variable or parameter that a pointer leads into.
    pub fn new(module: &Module, base: impl Fn(Word) -> Word) -> Self {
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
                    Op::Store => add(operand(0).map(&base), operand(1)),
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

    /// The first few values that reach a variable, a function's result or a parameter.
    pub fn of(&self, holder: Word) -> impl Iterator<Item = Word> {
        self.0.get(&holder).into_iter().flatten().take(MOST_VALUES).copied()
    }
}
