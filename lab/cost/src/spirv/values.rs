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
    /// An index that varies, into a vector, a matrix or an array in a struct variable.
    pub component: Option<Word>,
}

/// An assignment to a variable, or to a part of it.
pub(super) struct Store {
    pub step: usize,
    /// The value, if it is the whole variable's.
    pub value: Option<Word>,
}

#[derive(Default)]
pub(super) struct Values {
    originals: FxHashMap<Word, Word>,
    pointers: FxHashMap<Word, Pointer>,
    stores: FxHashMap<Word, Vec<Store>>,
}

impl Values {
    pub fn new(facts: &Facts<'_>, flow: &Flow<'_>) -> Self {
        let mut values = Self::default();
        for (index, step) in flow.steps.iter().enumerate() {
            values.note_store(index, step.instruction);
        }
        for step in &flow.steps {
            values.note_copy(facts, step.instruction);
        }
        values
    }

    fn note_store(&mut self, step: usize, instruction: &Instruction) -> Option<()> {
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
        let store = Store { step, value: (base == target).then_some(value) };
        self.stores.entry(base).or_default().push(store);
        Some(())
    }

    fn note_copy(&mut self, facts: &Facts<'_>, instruction: &Instruction) -> Option<()> {
        let (result, source) = (instruction.result_id?, id_at(instruction, 0)?);
        let original = match instruction.class.opcode {
            Op::Bitcast | Op::CopyObject => source,
            Op::Load => self.only_value(facts, source)?,
            Op::AccessChain | Op::InBoundsAccessChain => {
                let pointer = self.follow(facts, instruction).unwrap_or(self.pointer(source));
                self.pointers.insert(result, pointer);
                return None;
            }
            _ => return None,
        };
        self.originals.insert(result, self.original(original));
        Some(())
    }

    fn follow(&self, facts: &Facts<'_>, chain: &Instruction) -> Option<Pointer> {
        let start = id_at(chain, 0)?;
        let mut pointer = self.pointer(start);
        let pointee = |pointer| facts.definition(id_at(facts.type_of(pointer)?, 1)?);
        let in_struct = pointee(pointer.base)?.class.opcode == Op::TypeStruct;
        let mut ty = pointee(start)?;
        for index in ids(chain).skip(1).map(|index| self.original(index)) {
            let (varies, opcode) = (!facts.is_constant(index), ty.class.opcode);
            pointer.varies |= varies;
            if varies && (in_struct || matches!(opcode, Op::TypeVector | Op::TypeMatrix)) {
                pointer.component = Some(index);
            }
            let part = if opcode == Op::TypeStruct { facts.integer(index)? } else { 0 };
            ty = facts.definition(id_at(ty, part.try_into().ok()?)?)?;
        }
        Some(pointer)
    }

    /// The value that `id` is a copy of, or itself.
    pub fn original(&self, id: Word) -> Word {
        self.originals.get(&id).copied().unwrap_or(id)
    }

    pub fn pointer(&self, id: Word) -> Pointer {
        let whole = Pointer { base: id, varies: false, component: None };
        self.pointers.get(&id).copied().unwrap_or(whole)
    }

    /// The function's assignments to a variable, its initialiser included, in order.
    pub fn stores(&self, variable: Word) -> &[Store] {
        self.stores.get(&variable).map_or(&[], Vec::as_slice)
    }

    /// The value of a local variable that is assigned once.
    pub fn only_value(&self, facts: &Facts<'_>, variable: Word) -> Option<Word> {
        match self.stores(variable) {
            [only] if facts.is_local_variable(variable) => only.value,
            _ => None,
        }
    }
}
