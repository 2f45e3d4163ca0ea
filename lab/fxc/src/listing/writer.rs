//! Writes a SPIR-V module of one function, as far as the evaluator needs one.

use std::collections::HashMap;

use fp64_lab_kernel::Stage;
use rspirv::spirv::{
    self, ExecutionMode, ExecutionModel, GlslStd450Op as Glsl, Op, StorageClass, Word,
};

const INSTRUCTION_SET: Word = 1;
const ENTRY_POINT: Word = 2;
const VERSION_1_3: Word = 0x0001_0300;

/// A scalar type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Bool,
    Word,
    Long,
    Float,
    Double,
}

/// A scalar.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub id: Word,
    pub ty: Type,
}

#[derive(Default)]
pub(super) struct Writer {
    ids: Word,
    decorations: Vec<Word>,
    declarations: Vec<Word>,
    /// The function's body after its first label.
    pub code: Vec<Word>,
    /// Each type and constant, by its opcode and operands.
    declared: HashMap<(Op, Vec<Word>), Word>,
}

/// One instruction as words.
pub(super) fn encode(op: Op, operands: &[Word]) -> Vec<Word> {
    [&[(operands.len() as Word + 1) << 16 | op as Word], operands].concat()
}

impl Writer {
    pub fn new_id(&mut self) -> Word {
        self.ids += 1;
        ENTRY_POINT + self.ids
    }

    /// Appends an instruction that has no result.
    pub fn emit(&mut self, op: Op, operands: &[Word]) {
        self.code.extend(encode(op, operands));
    }

    /// Appends an instruction whose result has the type with the id `ty`.
    pub fn result(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        let id = self.new_id();
        self.emit(op, &[&[ty, id], operands].concat());
        id
    }

    /// Appends an instruction whose result is a scalar.
    pub fn scalar(&mut self, op: Op, ty: Type, operands: &[Word]) -> Value {
        let type_id = self.scalar_type(ty);
        Value { id: self.result(op, type_id, operands), ty }
    }

    /// Applies an operation whose result has the type `ty`.
    pub fn convert(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.scalar(op, ty, &operands.iter().map(|operand| operand.id).collect::<Vec<_>>())
    }

    /// Applies an operation whose result has its first operand's type.
    pub fn apply(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.convert(op, a.ty, &[a, b])
    }

    /// Applies an operation to a word and a constant.
    pub fn apply_with(&mut self, op: Op, a: Value, constant: u32) -> Value {
        let b = self.word(constant);
        self.apply(op, a, b)
    }

    /// Calls a built-in function whose result has the type with the id `ty`.
    pub fn call_as(&mut self, function: Glsl, ty: Word, operands: &[Word]) -> Word {
        self.result(Op::ExtInst, ty, &[&[INSTRUCTION_SET, function as Word], operands].concat())
    }

    /// Calls a built-in function whose result has its first operand's type.
    pub fn call(&mut self, function: Glsl, operands: &[Value]) -> Value {
        let (ty, ids) = (operands[0].ty, operands.iter().map(|operand| operand.id));
        let type_id = self.scalar_type(ty);
        Value { id: self.call_as(function, type_id, &ids.collect::<Vec<_>>()), ty }
    }

    /// `accept` where `test` has any bit set, else `reject`.
    pub fn select(&mut self, test: Value, accept: Value, reject: Value) -> Value {
        let condition = self.nonzero(test);
        self.convert(Op::Select, accept.ty, &[condition, accept, reject])
    }

    pub fn nonzero(&mut self, test: Value) -> Value {
        if test.ty == Type::Bool {
            return test;
        }
        let zero = self.word(0);
        self.convert(Op::INotEqual, Type::Bool, &[test, zero])
    }

    /// Builds a vector, and gives its id.
    pub fn vector(&mut self, [x, y]: [Value; 2]) -> Word {
        let ty = self.vector_type(x.ty, 2);
        self.result(Op::CompositeConstruct, ty, &[x.id, y.id])
    }

    pub fn component(&mut self, vector: Word, ty: Type, index: usize) -> Value {
        self.scalar(Op::CompositeExtract, ty, &[vector, index as Word])
    }

    /// The low word and the high word of a 64-bit value.
    pub fn halves(&mut self, wide: Value) -> [Value; 2] {
        let pair = self.vector_type(Type::Word, 2);
        let halves = self.result(Op::Bitcast, pair, &[wide.id]);
        [0, 1].map(|half| self.component(halves, Type::Word, half))
    }

    /// A pointer to a scalar within a variable.
    pub fn element(&mut self, class: StorageClass, variable: Word, indices: &[Word]) -> Word {
        let word = self.scalar_type(Type::Word);
        let pointer = self.declare_type(Op::TypePointer, &[class as Word, word]);
        self.result(Op::AccessChain, pointer, &[&[variable], indices].concat())
    }

    pub fn word(&mut self, word: u32) -> Value {
        let ty = self.scalar_type(Type::Word);
        Value { id: self.constant(Op::Constant, ty, &[word]), ty: Type::Word }
    }

    /// A single or a double.
    pub fn float(&mut self, ty: Type, number: f32) -> Value {
        let (type_id, wide) = (self.scalar_type(ty), f64::from(number).to_bits());
        let words = match ty {
            Type::Double => vec![wide as Word, (wide >> 32) as Word],
            _ => vec![number.to_bits()],
        };
        Value { id: self.constant(Op::Constant, type_id, &words), ty }
    }

    pub fn constant(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        self.declare(op, &[ty], operands)
    }

    pub fn scalar_type(&mut self, ty: Type) -> Word {
        match ty {
            Type::Bool => self.declare_type(Op::TypeBool, &[]),
            Type::Word => self.declare_type(Op::TypeInt, &[32, 0]),
            Type::Long => self.declare_type(Op::TypeInt, &[64, 0]),
            Type::Float => self.declare_type(Op::TypeFloat, &[32]),
            Type::Double => self.declare_type(Op::TypeFloat, &[64]),
        }
    }

    pub fn vector_type(&mut self, ty: Type, length: Word) -> Word {
        let scalar = self.scalar_type(ty);
        self.declare_type(Op::TypeVector, &[scalar, length])
    }

    pub fn array_type(&mut self, ty: Type, length: u32) -> Word {
        let (scalar, length) = (self.scalar_type(ty), self.word(length));
        self.declare_type(Op::TypeArray, &[scalar, length.id])
    }

    pub fn declare_type(&mut self, op: Op, operands: &[Word]) -> Word {
        self.declare(op, &[], operands)
    }

    fn declare(&mut self, op: Op, result_type: &[Word], operands: &[Word]) -> Word {
        let key = (op, [result_type, operands].concat());
        if let Some(&id) = self.declared.get(&key) {
            return id;
        }
        let id = self.new_id();
        self.declarations.extend(encode(op, &[result_type, &[id], operands].concat()));
        self.declared.insert(key, id);
        id
    }

    pub fn variable(&mut self, class: StorageClass, ty: Word, initial: Option<Word>) -> Word {
        let (pointer, id) =
            (self.declare_type(Op::TypePointer, &[class as Word, ty]), self.new_id());
        let operands = [&[pointer, id, class as Word], initial.as_slice()].concat();
        self.declarations.extend(encode(Op::Variable, &operands));
        id
    }

    pub fn decorate(&mut self, op: Op, operands: &[Word]) {
        self.decorations.extend(encode(op, operands));
    }

    /// The module. Only a compute shader has a size of workgroup.
    pub fn finish(mut self, stage: Stage, workgroup_size: Option<[u32; 3]>) -> Vec<Word> {
        let text = |name: &[u8]| -> Vec<Word> {
            name.as_chunks().0.iter().map(|bytes| Word::from_le_bytes(*bytes)).collect()
        };
        let void = self.declare_type(Op::TypeVoid, &[]);
        let (signature, start) = (self.declare_type(Op::TypeFunction, &[void]), self.new_id());
        let (model, mode) = match stage {
            Stage::Compute => (ExecutionModel::GLCompute, Some(ExecutionMode::LocalSize)),
            Stage::Fragment => (ExecutionModel::Fragment, Some(ExecutionMode::OriginUpperLeft)),
            Stage::Vertex => (ExecutionModel::Vertex, None),
        };
        let size = workgroup_size.map(Vec::from).unwrap_or_default();
        let mode = mode.map(|mode| [vec![ENTRY_POINT, mode as Word], size].concat());
        [
            vec![spirv::MAGIC_NUMBER, VERSION_1_3, 0, self.new_id(), 0],
            encode(
                Op::ExtInstImport,
                &[vec![INSTRUCTION_SET], text(b"GLSL.std.450\0\0\0\0")].concat(),
            ),
            encode(Op::EntryPoint, &[vec![model as Word, ENTRY_POINT], text(b"fxc\0")].concat()),
            mode.map(|mode| encode(Op::ExecutionMode, &mode)).unwrap_or_default(),
            self.decorations,
            self.declarations,
            encode(Op::Function, &[void, ENTRY_POINT, 0, signature]),
            encode(Op::Label, &[start]),
            self.code,
            encode(Op::Return, &[]),
            encode(Op::FunctionEnd, &[]),
        ]
        .concat()
    }
}
