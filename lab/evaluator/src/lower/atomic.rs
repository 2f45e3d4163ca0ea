//! Atomics: as they are for the lockstep executor, and as plain loads and stores for analyses.
//!
//! A compiler may do less with an atomic than with a load and a store, and never more. An analysis
//! of what it can see therefore errs on the safe side.

use rspirv::spirv::Op as Opcode;

use super::place::Place;
use super::{Lowerer, parse::Instruction};
use crate::error::Result;
use crate::ir::{Action, Binary, Type, Update};

fn update(opcode: Opcode) -> Option<Update> {
    Some(match opcode {
        Opcode::AtomicLoad => Update::Nothing,
        Opcode::AtomicStore | Opcode::AtomicExchange => Update::Operand,
        Opcode::AtomicCompareExchange => Update::OperandIfEqual,
        Opcode::AtomicIAdd => Update::Combined(Binary::Add),
        Opcode::AtomicISub => Update::Combined(Binary::Sub),
        Opcode::AtomicSMin => Update::Combined(Binary::SMin),
        Opcode::AtomicUMin => Update::Combined(Binary::UMin),
        Opcode::AtomicSMax => Update::Combined(Binary::SMax),
        Opcode::AtomicUMax => Update::Combined(Binary::UMax),
        Opcode::AtomicAnd => Update::Combined(Binary::And),
        Opcode::AtomicOr => Update::Combined(Binary::Or),
        Opcode::AtomicXor => Update::Combined(Binary::Xor),
        Opcode::AtomicFAddEXT => Update::Combined(Binary::FAdd),
        _ => return None,
    })
}

impl Lowerer<'_> {
    /// Lowers an atomic on a 32-bit integer in a buffer or in workgroup memory. Any other
    /// instruction is left, and gives `false`.
    pub(super) fn atomic(&mut self, instruction: &Instruction) -> Result<bool> {
        let update = match update(instruction.opcode()) {
            Some(update) if self.is_lockstep() => return self.indivisible(instruction, update),
            Some(update) if self.is_analysed() => update,
            _ => return Ok(false),
        };
        let pointer = self.pointer(instruction.word(0)?)?;
        let is_followed = matches!(pointer.place, Place::Buffer(_) | Place::Memory(_));
        if !is_followed || *pointer.shape.types()? != [Type::I32] {
            return Ok(false);
        }
        let old = self.load(&pointer)?[0];
        // The operands follow the pointer, a scope and one or two sets of memory semantics.
        let operand = |this: &Self, index| {
            let value = this.scalar(instruction.word(index)?)?;
            let is_word = this.builder[value].ty == Type::I32;
            if is_word { Ok(value) } else { Err(instruction.malformed("has the wrong type")) }
        };
        let new = match update {
            Update::Nothing => None,
            Update::Operand => Some(operand(self, 3)?),
            Update::OperandIfEqual => {
                let (value, expected) = (operand(self, 4)?, operand(self, 5)?);
                let is_equal = self.builder.binary(Binary::Equal, old, expected);
                Some(self.builder.select(is_equal, value, old))
            }
            Update::Combined(binary) => {
                let value = operand(self, 3)?;
                Some(self.builder.binary(binary, old, value))
            }
        };
        if let Some(new) = new {
            self.store(instruction, &pointer, &[new])?;
        }
        if instruction.opcode() != Opcode::AtomicStore {
            self.define(instruction, [old])?;
        }
        Ok(true)
    }

    fn indivisible(&mut self, instruction: &Instruction, update: Update) -> Result<bool> {
        let pointer = self.pointer(instruction.word(0)?)?;
        let (address, ty) = match (&pointer.place, pointer.shape.types()?) {
            (Place::Buffer(location), &[ty]) => (location.byte_address(), ty),
            (Place::Memory(address), &[ty]) => (*address, ty),
            _ => return Ok(false),
        };
        let unused = self.builder.constant(ty, 0);
        let operand = |index| self.scalar(instruction.word(index)?);
        let (value, expected) = match update {
            Update::Nothing => (unused, unused),
            Update::OperandIfEqual => (operand(4)?, operand(5)?),
            Update::Operand | Update::Combined(_) => (operand(3)?, unused),
        };
        let index = address.index.unwrap_or_else(|| self.builder.word(0));
        let action = Action::Atomic { memory: address.buffer, offset: address.offset, update };
        let old = self.builder.act(action, vec![index, value, expected], ty);
        if instruction.opcode() != Opcode::AtomicStore {
            self.define(instruction, [old])?;
        }
        Ok(true)
    }
}
