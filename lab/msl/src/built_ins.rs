//! Supplies `inverse`, `outerProduct` and `modf`, which naga cannot take from SPIR-V to MSL.

use std::collections::HashMap;

use naga::{Expression, MathFunction, Module, PredeclaredType, Scalar, VectorSize};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{GlslStd450Op as Glsl, Op, Word};

use crate::editor::{Editor, id_at, ids};

pub(crate) fn spell_out(editor: &mut Editor) {
    let mut inverses = HashMap::new();
    editor.rewrite(|editor, instruction| {
        let ty = instruction.result_type?;
        let inversion = Operand::LiteralExtInstInteger(Glsl::MatrixInverse as u32);
        let (op, operands) = if instruction.class.opcode == Op::OuterProduct {
            (Op::CompositeConstruct, outer_columns(editor, instruction)?)
        } else if instruction.operands.get(1) == Some(&inversion) {
            let function = *inverses.entry(ty).or_insert_with(|| inverse(editor, ty));
            (Op::FunctionCall, vec![function, id_at(instruction, 2)?])
        } else {
            return None;
        };
        *instruction = Instruction::new(op, Some(ty), instruction.result_id, ids(&operands));
        Some(())
    });
}

/// naga's reader leaves out the types that `modf` returns, without which its module is invalid.
pub(crate) fn declare_modf(module: &mut Module) {
    let is_modf = |it: &Expression| matches!(it, Expression::Math { fun: MathFunction::Modf, .. });
    let calls_it =
        |function: &naga::Function| function.expressions.iter().any(|(_, it)| is_modf(it));
    if module.functions.iter().any(|(_, function)| calls_it(function)) {
        for size in [None, Some(VectorSize::Bi), Some(VectorSize::Tri), Some(VectorSize::Quad)] {
            module.generate_predeclared_type(PredeclaredType::ModfResult {
                size,
                scalar: Scalar::F32,
            });
        }
    }
}

fn extract(editor: &mut Editor, ty: Word, from: Word, path: &[usize]) -> Word {
    let path = path.iter().map(|&index| Operand::LiteralBit32(index as u32));
    editor.emit(Op::CompositeExtract, ty, ids(&[from]).into_iter().chain(path).collect())
}

fn outer_columns(editor: &mut Editor, product: &Instruction) -> Option<Vec<Word>> {
    let (left, right) = (id_at(product, 0)?, id_at(product, 1)?);
    let columns = editor.parts(product.result_type?);
    let float = *editor.parts(*columns.first()?).first()?;
    let column = |(index, ty)| {
        let factor = extract(editor, float, right, &[index]);
        editor.emit(Op::VectorTimesScalar, ty, ids(&[left, factor]))
    };
    Some(columns.into_iter().enumerate().map(column).collect())
}

/// A function that divides a matrix's transposed cofactors by its determinant.
fn inverse(editor: &mut Editor, ty: Word) -> Word {
    let columns = editor.parts(ty);
    let (size, column_type) = (columns.len(), columns.first().copied().unwrap_or(ty));
    let float = editor.parts(column_type).first().copied().unwrap_or(ty);
    editor.function("inverse", ty, &[ty], |editor, arguments| {
        let mut minors = Minors { editor, matrix: arguments[0], float, known: HashMap::new() };
        let without = |skipped| Vec::from_iter((0..size).filter(|index| *index != skipped));
        let determinant = minors.of(&without(size), &without(size));
        let column = |column| {
            let element = |row| {
                let mut cofactor = minors.of(&without(row), &without(column));
                if (row + column) % 2 == 1 {
                    cofactor = minors.editor.emit(Op::FNegate, float, ids(&[cofactor]));
                }
                minors.editor.emit(Op::FDiv, float, ids(&[cofactor, determinant]))
            };
            let elements = Vec::from_iter((0..size).map(element));
            minors.editor.emit(Op::CompositeConstruct, column_type, ids(&elements))
        };
        let columns = Vec::from_iter((0..size).map(column));
        let result = editor.emit(Op::CompositeConstruct, ty, ids(&columns));
        editor.effect(Op::ReturnValue, &[result]);
    })
}

/// The determinants of parts of one matrix, each worked out once.
struct Minors<'a> {
    editor: &'a mut Editor,
    matrix: Word,
    float: Word,
    known: HashMap<[Vec<usize>; 2], Word>,
}

impl Minors<'_> {
    /// Expands along the first of `columns`.
    fn of(&mut self, columns: &[usize], rows: &[usize]) -> Word {
        let key = [columns.to_vec(), rows.to_vec()];
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let mut sum = self.term(columns, rows, 0);
        for position in 1..rows.len() {
            let op = if position % 2 == 0 { Op::FAdd } else { Op::FSub };
            let term = self.term(columns, rows, position);
            sum = self.editor.emit(op, self.float, ids(&[sum, term]));
        }
        self.known.insert(key, sum);
        sum
    }

    fn term(&mut self, columns: &[usize], rows: &[usize], position: usize) -> Word {
        let element = extract(self.editor, self.float, self.matrix, &[columns[0], rows[position]]);
        if rows.len() == 1 {
            return element;
        }
        let minor = self.of(&columns[1..], &[&rows[..position], &rows[position + 1..]].concat());
        self.editor.emit(Op::FMul, self.float, ids(&[element, minor]))
    }
}
