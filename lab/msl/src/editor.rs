//! A SPIR-V module that is being rewritten into what naga's reader takes.

use std::collections::HashMap;

use rspirv::binary::Assemble;
use rspirv::dr::{Block, Function, Instruction, Module, Operand};
use rspirv::spirv::{Decoration, FunctionControl, Op, StorageClass, Word};

use crate::Error;

/// No device passes an array this long between stages. A longer one is left whole, for naga to refuse.
const LONGEST_ARRAY: u32 = 128;

pub(crate) struct Editor {
    pub module: Module,
    /// The instructions that [`Editor::emit`] has written, and that no block holds yet.
    code: Vec<Instruction>,
    /// Each type, constant and global variable.
    globals: HashMap<Word, Instruction>,
    next_id: Word,
}

pub(crate) fn ids(ids: &[Word]) -> Vec<Operand> {
    ids.iter().copied().map(Operand::IdRef).collect()
}

pub(crate) fn id_at(instruction: &Instruction, position: usize) -> Option<Word> {
    instruction.operands.get(position)?.id_ref_any()
}

impl Editor {
    /// Reads a module without its line numbers, and with its functions named as they were written.
    pub fn load(words: &[u32]) -> Result<Self, Error> {
        let mut module =
            rspirv::dr::load_words(words).map_err(|cause| Error::Spirv(cause.to_string()))?;
        let is_code = |it: &Instruction| !matches!(it.class.opcode, Op::Line | Op::NoLine);
        module.debug_string_source.clear();
        module.debug_module_processed.clear();
        module.types_global_values.retain(is_code);
        let blocks = module.functions.iter_mut().flat_map(|function| &mut function.blocks);
        blocks.for_each(|block| block.instructions.retain(is_code));
        for operand in module.debug_names.iter_mut().flat_map(|name| &mut name.operands) {
            // glslang writes `add(vf2;vf2;`.
            if let Operand::LiteralString(name) = operand {
                name.truncate(name.find('(').unwrap_or(name.len()));
            }
        }
        let globals = module.types_global_values.iter();
        Ok(Self {
            globals: globals.filter_map(|it| Some((it.result_id?, it.clone()))).collect(),
            next_id: module.header.as_ref().map_or(1, |header| header.bound),
            code: Vec::new(),
            module,
        })
    }

    pub fn finish(mut self) -> Vec<u32> {
        self.module.header.iter_mut().for_each(|header| header.bound = self.next_id);
        self.module.assemble()
    }

    fn new_id(&mut self) -> Word {
        self.next_id += 1;
        self.next_id - 1
    }

    pub fn global(&self, id: Word) -> Option<&Instruction> {
        self.globals.get(&id)
    }

    /// The types of the members, elements, columns or components of a type.
    pub fn parts(&self, ty: Word) -> Vec<Word> {
        let Some(declaration) = self.global(ty) else { return Vec::new() };
        let length = |id| self.global(id).and_then(|it| it.operands.first());
        match (declaration.class.opcode, &declaration.operands[..]) {
            (Op::TypeStruct, members) => members.iter().filter_map(Operand::id_ref_any).collect(),
            (Op::TypeArray, &[Operand::IdRef(element), Operand::IdRef(id)]) => match length(id) {
                Some(&Operand::LiteralBit32(length @ ..=LONGEST_ARRAY)) => {
                    vec![element; length as usize]
                }
                _ => Vec::new(),
            },
            (
                Op::TypeMatrix | Op::TypeVector,
                &[Operand::IdRef(part), Operand::LiteralBit32(n)],
            ) => {
                vec![part; n as usize]
            }
            _ => Vec::new(),
        }
    }

    /// A type or a constant, which is added unless the module has it.
    pub fn declare(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let is_same = |it: &&Instruction| {
            it.class.opcode == op && it.result_type == ty && it.operands == operands
        };
        let found = self.module.types_global_values.iter().find(is_same);
        found.and_then(|it| it.result_id).unwrap_or_else(|| self.add_global(op, ty, operands))
    }

    fn add_global(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.new_id();
        let instruction = Instruction::new(op, ty, Some(id), operands);
        self.globals.insert(id, instruction.clone());
        self.module.types_global_values.push(instruction);
        id
    }

    pub fn pointer_type(&mut self, class: StorageClass, ty: Word) -> Word {
        self.declare(Op::TypePointer, None, vec![class.into(), Operand::IdRef(ty)])
    }

    pub fn variable(&mut self, class: StorageClass, ty: Word, name: &str) -> Word {
        let pointer = self.pointer_type(class, ty);
        let id = self.add_global(Op::Variable, Some(pointer), vec![class.into()]);
        self.name(id, name);
        id
    }

    fn name(&mut self, id: Word, name: &str) {
        let operands = vec![Operand::IdRef(id), Operand::LiteralString(name.to_owned())];
        self.module.debug_names.push(Instruction::new(Op::Name, None, None, operands));
    }

    pub fn decorate(&mut self, id: Word, decoration: Decoration, value: Option<u32>) {
        let operands = [Operand::IdRef(id), decoration.into()].into_iter();
        let operands = operands.chain(value.map(Operand::LiteralBit32)).collect();
        self.module.annotations.push(Instruction::new(Op::Decorate, None, None, operands));
    }

    /// Writes an instruction whose result has the type `ty`.
    pub fn emit(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.new_id();
        self.code.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    /// Writes an instruction that has no result.
    pub fn effect(&mut self, op: Op, operands: &[Word]) {
        self.code.push(Instruction::new(op, None, None, ids(operands)));
    }

    /// Lets `rewrite` change each instruction of each function, and emit others in front of it.
    pub fn rewrite(&mut self, mut rewrite: impl FnMut(&mut Self, &mut Instruction) -> Option<()>) {
        let mut functions = std::mem::take(&mut self.module.functions);
        for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
            for mut instruction in std::mem::take(&mut block.instructions) {
                rewrite(self, &mut instruction);
                block.instructions.append(&mut self.code);
                block.instructions.push(instruction);
            }
        }
        self.module.functions.append(&mut functions);
    }

    /// Adds a function of one block, which `body` emits from the parameters' ids.
    pub fn function(
        &mut self,
        name: &str,
        result: Word,
        parameters: &[Word],
        body: impl FnOnce(&mut Self, &[Word]),
    ) -> Word {
        let outer = std::mem::take(&mut self.code);
        let signature =
            self.declare(Op::TypeFunction, None, ids(&[&[result], parameters].concat()));
        let control = FunctionControl::NONE.into();
        let id = self.emit(Op::Function, result, vec![control, Operand::IdRef(signature)]);
        let def = self.code.pop();
        let arguments: Vec<Word> =
            parameters.iter().map(|&ty| self.emit(Op::FunctionParameter, ty, Vec::new())).collect();
        let parameters = std::mem::take(&mut self.code);
        let label = Some(Instruction::new(Op::Label, None, Some(self.new_id()), Vec::new()));
        body(self, &arguments);
        let blocks = vec![Block { label, instructions: std::mem::replace(&mut self.code, outer) }];
        let end = Some(Instruction::new(Op::FunctionEnd, None, None, Vec::new()));
        self.module.functions.push(Function { def, end, parameters, blocks });
        self.name(id, name);
        id
    }
}
