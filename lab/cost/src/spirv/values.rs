//! Sees through the copies that front ends make.
//!
//! glslang turns each `let` and each argument into a variable that is stored once, where naga uses
//! the value itself. Both must give the same counts.

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};
use rustc_hash::FxHashMap;

use super::facts::Facts;
use super::flow::Flow;
use super::operands::{id_at, ids};

/// What a pointer leads to.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    /// The variable or parameter.
    pub base: Word,
    /// Whether any index on the way varies.
    pub varies: bool,
}

#[derive(Default)]
pub(super) struct Values {
    originals: FxHashMap<Word, Word>,
    pointers: FxHashMap<Word, Pointer>,
    /// The assignments to each variable, each with its value if that is the whole variable's.
    stores: FxHashMap<Word, Vec<Option<Word>>>,
}

impl Values {
    pub fn new(facts: &Facts<'_>, flow: &Flow<'_>) -> Self {
        let mut values = Self::default();
        for step in &flow.steps {
            values.note_store(step.instruction);
        }
        for step in &flow.steps {
            values.note_copy(facts, step.instruction);
        }
        values
    }

    fn note_store(&mut self, instruction: &Instruction) -> Option<()> {
        let target = match instruction.class.opcode {
            Op::AccessChain | Op::InBoundsAccessChain => {
                self.pointers.insert(instruction.result_id?, self.pointer(id_at(instruction, 0)?));
                return None;
            }
            Op::Variable => instruction.result_id?,
            Op::Store => id_at(instruction, 0)?,
            _ => return None,
        };
        let (base, value) = (self.pointer(target).base, id_at(instruction, 1)?);
        self.stores.entry(base).or_default().push((base == target).then_some(value));
        Some(())
    }

    fn note_copy(&mut self, facts: &Facts<'_>, instruction: &Instruction) -> Option<()> {
        let (result, source) = (instruction.result_id?, id_at(instruction, 0)?);
        let original = match instruction.class.opcode {
            Op::Bitcast | Op::CopyObject => source,
            Op::Load => self.only_value(facts, source)?,
            Op::AccessChain | Op::InBoundsAccessChain => {
                let mut pointer = self.pointer(source);
                pointer.varies |=
                    ids(instruction).skip(1).any(|index| !facts.is_constant(self.original(index)));
                self.pointers.insert(result, pointer);
                return None;
            }
            _ => return None,
        };
        self.originals.insert(result, self.original(original));
        Some(())
    }

    /// The value that `id` is a copy of, or itself.
    fn original(&self, id: Word) -> Word {
        self.originals.get(&id).copied().unwrap_or(id)
    }

    pub fn pointer(&self, id: Word) -> Pointer {
        let whole = Pointer { base: id, varies: false };
        self.pointers.get(&id).copied().unwrap_or(whole)
    }

    /// The value of a local variable that is assigned once.
    pub fn only_value(&self, facts: &Facts<'_>, variable: Word) -> Option<Word> {
        match self.stores.get(&variable)?[..] {
            [only] if facts.is_local_variable(variable) => only,
            _ => None,
        }
    }
}
