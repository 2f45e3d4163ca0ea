//! Splits a stage's inputs and outputs into the scalars and vectors that Metal passes.
//!
//! A matrix, an array or a struct becomes a private variable. A new entry point copies it from or
//! to one variable for each of its vectors, around its call of `main`.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use crate::editor::{Editor, id_at, ids};

/// One vector or scalar of a variable that is split.
struct Piece {
    whole: Word,
    class: StorageClass,
    path: Vec<u32>,
    ty: Word,
    variable: Word,
}

pub(crate) fn flatten(editor: &mut Editor) -> Option<()> {
    let entry_point = editor.module.entry_points.first()?;
    let main = id_at(entry_point, 1)?;
    let variables: Vec<Word> =
        entry_point.operands.iter().skip(2).filter_map(Operand::id_ref_any).collect();
    let pieces: Vec<Piece> =
        variables.into_iter().filter_map(|variable| split(editor, variable)).flatten().collect();
    if pieces.is_empty() {
        return None;
    }
    let void = editor.declare(Op::TypeVoid, None, Vec::new());
    let wrapper = editor.function("main", void, &[], |editor, _| {
        let of = |class| pieces.iter().filter(move |piece| piece.class == class);
        of(StorageClass::Input).for_each(|piece| piece.copy(editor));
        editor.emit(Op::FunctionCall, void, ids(&[main]));
        of(StorageClass::Output).for_each(|piece| piece.copy(editor));
        editor.effect(Op::Return, &[]);
    });
    let module = &mut editor.module;
    let operands = &mut module.entry_points.first_mut()?.operands;
    operands[1] = Operand::IdRef(wrapper);
    operands.retain(|it| !pieces.iter().any(|piece| it.id_ref_any() == Some(piece.whole)));
    operands.extend(pieces.iter().map(|piece| Operand::IdRef(piece.variable)));
    module.execution_modes.iter_mut().for_each(|mode| mode.operands[0] = Operand::IdRef(wrapper));
    Some(())
}

/// The pieces of a variable that has a location, if it is more than one vector.
fn split(editor: &mut Editor, whole: Word) -> Option<Vec<Piece>> {
    let is_about = |it: &&Instruction| id_at(it, 0) == Some(whole);
    let decorations = || editor.module.annotations.iter().filter(is_about);
    let location = decorations().find_map(|it| match it.operands[1..] {
        [Operand::Decoration(Decoration::Location), Operand::LiteralBit32(number)] => Some(number),
        _ => None,
    })?;
    let is_flat = decorations().any(|it| it.operands.contains(&Decoration::Flat.into()));
    let pointer = editor.global(editor.global(whole)?.result_type?)?;
    let [Operand::StorageClass(class), Operand::IdRef(ty)] = pointer.operands[..] else {
        return None;
    };
    let leaves = leaves(editor, ty, Vec::new());
    leaves.first().filter(|(path, _)| !path.is_empty())?;
    // naga reads pointers to inputs, outputs and private variables alike, so their types can stay.
    let mut globals = editor.module.types_global_values.iter_mut();
    globals.find(|it| it.result_id == Some(whole))?.operands[0] = StorageClass::Private.into();
    let piece = |((path, ty), location)| {
        let variable = editor.variable(class, ty, &format!("location{location}"));
        editor.decorate(variable, Decoration::Location, Some(location));
        if is_flat {
            editor.decorate(variable, Decoration::Flat, None);
        }
        Piece { whole, class, path, ty, variable }
    };
    Some(leaves.into_iter().zip(location..).map(piece).collect())
}

/// The path to each vector or scalar of a type, and its type.
fn leaves(editor: &Editor, ty: Word, path: Vec<u32>) -> Vec<(Vec<u32>, Word)> {
    let op = editor.global(ty).map(|ty| ty.class.opcode);
    if !matches!(op, Some(Op::TypeMatrix | Op::TypeArray | Op::TypeStruct)) {
        return vec![(path, ty)];
    }
    let parts = editor.parts(ty).into_iter().zip(0..);
    parts.flat_map(|(part, index)| leaves(editor, part, [&path[..], &[index]].concat())).collect()
}

impl Piece {
    fn copy(&self, editor: &mut Editor) {
        let signed = vec![Operand::LiteralBit32(32), Operand::LiteralBit32(1)];
        let int = editor.declare(Op::TypeInt, None, signed);
        let index = |&index: &u32| editor.declare(Op::Constant, Some(int), vec![index.into()]);
        let chain: Vec<Word> =
            [self.whole].into_iter().chain(self.path.iter().map(index)).collect();
        let pointer = editor.pointer_type(StorageClass::Private, self.ty);
        let part = editor.emit(Op::AccessChain, pointer, ids(&chain));
        let is_input = self.class == StorageClass::Input;
        let [from, to] = if is_input { [self.variable, part] } else { [part, self.variable] };
        let value = editor.emit(Op::Load, self.ty, ids(&[from]));
        editor.effect(Op::Store, &[to, value]);
    }
}
