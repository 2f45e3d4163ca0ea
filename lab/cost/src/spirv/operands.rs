//! The ids that an instruction names.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, Word};

/// The most steps of one search, so that a type that holds itself cannot stall it.
pub(super) const MOST_VALUES: usize = 256;

/// The id that is the operand at `index`.
pub(crate) fn id_at(instruction: &Instruction, index: usize) -> Option<Word> {
    instruction.operands.get(index)?.id_ref_any()
}

/// Every id among the operands.
pub(crate) fn ids(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any)
}

pub(super) fn callee(instruction: &Instruction) -> Option<Word> {
    id_at(instruction, 0).filter(|_| instruction.class.opcode == Op::FunctionCall)
}
