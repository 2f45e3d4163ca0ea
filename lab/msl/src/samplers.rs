//! Parts GLSL's combined samplers into the textures and samplers that Metal has.
//!
//! naga reads a combined sampler as its texture, and wants an `OpSampledImage` at each use. All
//! textures get the same sampler, or the same comparing one, and an array of textures becomes
//! one texture, since naga cannot pass its elements to functions. Neither changes a count.

use std::collections::{HashMap, HashSet};

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use crate::editor::{Editor, id_at, ids};

/// A descriptor set that glslang does not use.
const SAMPLER_SET: u32 = 1;

pub(crate) fn separate(editor: &mut Editor) {
    let globals = editor.module.types_global_values.iter();
    let combined = globals.filter(|ty| ty.class.opcode == Op::TypeSampledImage);
    let combined: HashSet<Word> = combined.filter_map(|ty| ty.result_id).collect();
    let arrays = collapse_arrays(editor, &combined);
    let typed = |it: &Instruction| it.result_id.zip(it.result_type);
    let values = editor.module.all_inst_iter().filter_map(typed);
    let is_texture = |ty: &Word| combined.contains(ty) || arrays.contains(ty);
    let types: HashMap<Word, Word> = values.filter(|(_, ty)| is_texture(ty)).collect();
    let mut samplers = [None; 2];
    editor.rewrite(|editor, instruction| {
        let (texture, name) = (id_at(instruction, 0)?, instruction.class.opname);
        let ty = *types.get(&texture)?;
        if matches!(instruction.class.opcode, Op::Image | Op::AccessChain) {
            let Instruction { result_type, result_id, .. } = *instruction;
            *instruction =
                Instruction::new(Op::CopyObject, result_type, result_id, ids(&[texture]));
        } else if name.starts_with("ImageSample") {
            let compares = name.contains("Dref");
            let (sampler_type, variable) =
                *samplers[usize::from(compares)].get_or_insert_with(|| sampler(editor, compares));
            let sampler = editor.emit(Op::Load, sampler_type, ids(&[variable]));
            let coupled = editor.emit(Op::SampledImage, ty, ids(&[texture, sampler]));
            instruction.operands[0] = Operand::IdRef(coupled);
        }
        Some(())
    });
}

/// Makes each type of pointer to an array of combined samplers point to one, and gives those types.
fn collapse_arrays(editor: &mut Editor, combined: &HashSet<Word>) -> HashSet<Word> {
    let (mut elements, mut pointers) = (HashMap::new(), HashSet::new());
    for ty in &mut editor.module.types_global_values {
        let Some(id) = ty.result_id else { continue };
        if ty.class.opcode == Op::TypeArray {
            elements.extend(id_at(ty, 0).filter(|it| combined.contains(it)).map(|it| (id, it)));
        } else if ty.class.opcode == Op::TypePointer
            && let Some(&element) = id_at(ty, 1).and_then(|array| elements.get(&array))
        {
            ty.operands[1] = Operand::IdRef(element);
            pointers.insert(id);
        }
    }
    pointers
}

/// A new sampler's type and variable.
fn sampler(editor: &mut Editor, compares: bool) -> (Word, Word) {
    let ty = editor.declare(Op::TypeSampler, None, Vec::new());
    let name = if compares { "shadow_sampler" } else { "shared_sampler" };
    let variable = editor.variable(StorageClass::UniformConstant, ty, name);
    editor.decorate(variable, Decoration::DescriptorSet, Some(SAMPLER_SET));
    editor.decorate(variable, Decoration::Binding, Some(compares.into()));
    (ty, variable)
}
