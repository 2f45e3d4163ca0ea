//! Which instructions are work, and of what kind.

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, StorageClass};

use super::facts::Facts;
use super::operands::{id_at, ids};
use super::values::Values;
use crate::OpClass;

/// SPIR-V numbers related opcodes together.
pub(crate) fn between(opcode: Op, first: Op, last: Op) -> bool {
    (first..=last).contains(&opcode)
}

/// The kind of an instruction and the operations that it stands for, unless it is free.
pub(super) fn classify(
    facts: &Facts<'_>,
    values: &Values,
    instruction: &Instruction,
) -> Option<(OpClass, u64)> {
    let kind = match instruction.class.opcode {
        Op::Load | Op::Store => {
            let pointer = id_at(instruction, 0)?;
            let is_memory = matches!(
                facts.storage(pointer)?,
                StorageClass::StorageBuffer | StorageClass::Workgroup
            );
            (is_memory || values.pointer(pointer).varies).then_some(OpClass::Memory)?
        }
        // HLSL and GLSL spell an endless loop with a test of `true`.
        Op::BranchConditional if facts.is_constant(id_at(instruction, 0)?) => return None,
        Op::BranchConditional => OpClass::Branch,
        Op::Switch => {
            let cases = ids(instruction).skip(2).count() as u64;
            return (cases > 0).then_some((OpClass::Branch, cases));
        }
        Op::LoopMerge => OpClass::Loop,
        _ => class_of(facts, instruction)?,
    };
    Some((kind, 1))
}

/// The kind of an instruction that is not a load, a store or a jump, unless it is free.
pub(crate) fn class_of(facts: &Facts<'_>, instruction: &Instruction) -> Option<OpClass> {
    let opcode = instruction.class.opcode;
    let is_in = |first, last| between(opcode, first, last);
    Some(match opcode {
        Op::Select | Op::VectorExtractDynamic | Op::VectorInsertDynamic => OpClass::Select,
        Op::ArrayLength => OpClass::Memory,
        Op::Image => return None,
        Op::Kill | Op::ControlBarrier | Op::MemoryBarrier => OpClass::Other,
        _ if opcode == Op::ExtInst || is_in(Op::SNegate, Op::SMulExtended) => {
            if facts.is_integer(instruction.result_type?) {
                OpClass::Integer
            } else {
                OpClass::Float
            }
        }
        _ if is_in(Op::DPdx, Op::FwidthCoarse) => OpClass::Float,
        _ if is_in(Op::SDot, Op::SUDotAccSat) => OpClass::Integer,
        _ if is_in(Op::ConvertFToU, Op::QuantizeToF16) => OpClass::Convert,
        _ if is_in(Op::IsNan, Op::LogicalNotEqual) => OpClass::Compare,
        _ if is_in(Op::IEqual, Op::FUnordGreaterThanEqual) => OpClass::Compare,
        _ if is_in(Op::Any, Op::LogicalNot) => OpClass::Bitwise,
        _ if is_in(Op::ShiftRightLogical, Op::BitCount) => OpClass::Bitwise,
        _ if is_in(Op::ImageSampleImplicitLod, Op::ImageQuerySamples) => OpClass::Memory,
        _ if is_in(Op::AtomicLoad, Op::AtomicXor) => OpClass::Memory,
        _ if is_in(Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap) => OpClass::Other,
        _ => return None,
    })
}
