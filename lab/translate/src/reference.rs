//! The SPIR-V from which the evaluator tells what WGSL allows.
//!
//! wgpu's checks would turn an index that is out of bounds into one of the several results that WGSL
//! permits, so they are left out. naga also writes `discard` as `OpKill`, which ends the invocation,
//! where WGSL keeps it running for its neighbours' derivatives. Each `discard` is therefore written
//! as a memory barrier, which WGSL cannot spell, and the finished SPIR-V is patched. So is a
//! conversion such as `i64(n)` of a `u32`, which naga extends by the sign of the wrong type.

use std::collections::HashMap;

use naga::back::spv;
use naga::proc::BoundsCheckPolicies;
use naga::valid::ModuleInfo;
use naga::{Barrier, Block, Module, Statement};

use crate::lines::HEADER_WORDS;
use crate::{options, reach};

const OP_NOP: u32 = 0;
const OP_TYPE_INT: u32 = 21;
const OP_TYPE_VECTOR: u32 = 23;
const OP_U_CONVERT: u32 = 113;
const OP_S_CONVERT: u32 = 114;
const OP_MEMORY_BARRIER: u32 = 225;
const OP_DEMOTE_TO_HELPER_INVOCATION: u32 = 5380;
/// The upper half of an instruction's first word is its length.
const ONE_WORD: u32 = 1 << 16;

pub(crate) fn write(module: &mut Module, info: &ModuleInfo) -> Result<Vec<u32>, spv::Error> {
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    functions.chain(entry_points).for_each(|function| mark_discards(&mut function.body));
    let options = spv::Options {
        bounds_check_policies: BoundsCheckPolicies::default(),
        force_loop_bounding: false,
        ..options::spirv(module)
    };
    let mut words = spv::write_vec(module, info, &options, None)?;
    let mut rest = words.get_mut(HEADER_WORDS..).unwrap_or_default();
    // For each integer type, and each value of one, the conversion that keeps its sign.
    let (mut types, mut values) = (HashMap::new(), HashMap::new());
    while let Some(&first) = rest.first()
        && let Some(instruction) = rest.split_off_mut(..(first / ONE_WORD).max(1) as usize)
    {
        match (first % ONE_WORD, &instruction[1..]) {
            (OP_MEMORY_BARRIER, _) => {
                instruction.fill(ONE_WORD | OP_NOP);
                instruction[0] = ONE_WORD | OP_DEMOTE_TO_HELPER_INVOCATION;
            }
            (OP_TYPE_INT, &[id, _, is_signed]) => _ = types.insert(id, OP_U_CONVERT + is_signed),
            (OP_TYPE_VECTOR, &[id, part, _]) => {
                types.extend(types.get(&part).map(|own| (id, *own)))
            }
            (opcode, &[ty, id, ref operands @ ..]) => {
                values.extend(types.get(&ty).map(|own| (id, *own)));
                if let (OP_U_CONVERT | OP_S_CONVERT, [operand]) = (opcode, operands) {
                    instruction[0] = first - opcode + values.get(operand).unwrap_or(&opcode);
                }
            }
            _ => {}
        }
    }
    Ok(words)
}

fn mark_discards(block: &mut Block) {
    for statement in block.iter_mut() {
        reach::blocks_in(statement).into_iter().for_each(mark_discards);
        if matches!(statement, Statement::Kill) {
            *statement = Statement::MemoryBarrier(Barrier::STORAGE);
        }
    }
}
