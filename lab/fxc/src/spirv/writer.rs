//! Writes a SPIR-V module of one function, as far as the evaluator needs one.

use std::collections::HashMap;

use fp64_lab_kernel::Stage;
use rspirv::spirv::{
    self, ExecutionMode, ExecutionModel, GlslStd450Op as Glsl, Op, StorageClass, Word,
};

const INSTRUCTION_SET: Word = 1;
const ENTRY_POINT: Word = 2;
const VERSION_1_3: Word = 0x0001_0300;

/// A scalar type. Integers have no sign.
#[derive(Clone, Copy, PartialEq)]
#[expect(missing_docs, reason = "`bits` gives each one's width")]
pub enum Type {
    Bool,
    Short,
    Word,
    Long,
    Half,
    Float,
    Double,
}

impl Type {
    /// Its width.
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Short | Self::Half => 16,
            Self::Word | Self::Float => 32,
            Self::Long | Self::Double => 64,
        }
    }
}

/// A scalar.
#[derive(Clone, Copy)]
pub struct Value {
    /// Its id.
    pub id: Word,
    /// Its type.
    pub ty: Type,
}

/// A module under way.
#[derive(Default)]
pub struct Writer {
    ids: Word,
    decorations: Vec<Word>,
    declarations: Vec<Word>,
    /// The function's body after its first label.
    pub code: Vec<Word>,
    /// Each type and constant, by its opcode and operands.
    declared: HashMap<(Op, Vec<Word>), Word>,
    /// The bits of each scalar constant, by its id.
    literals: HashMap<Word, u64>,
}

/// One instruction as words.
pub fn encode(op: Op, operands: &[Word]) -> Vec<Word> {
    [&[(operands.len() as Word + 1) << 16 | op as Word], operands].concat()
}

impl Writer {
    /// An id that nothing has yet.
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

    /// Applies an operation to an integer and a constant.
    pub fn apply_with(&mut self, op: Op, a: Value, constant: u32) -> Value {
        let b = self.literal(a.ty, constant.into());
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

    /// Whether `test` has any bit set.
    pub fn nonzero(&mut self, test: Value) -> Value {
        if test.ty == Type::Bool {
            return test;
        }
        let zero = self.literal(test.ty, 0);
        self.convert(Op::INotEqual, Type::Bool, &[test, zero])
    }

    /// Builds a vector of at least one scalar, and gives its id. A lone scalar stays as it is.
    pub fn vector(&mut self, scalars: impl AsRef<[Value]>) -> Word {
        let scalars = scalars.as_ref();
        let ids: Vec<Word> = scalars.iter().map(|scalar| scalar.id).collect();
        let ty = self.vector_type(scalars[0].ty, ids.len() as Word);
        match ids[..] {
            [only] => only,
            _ if scalars.iter().all(|&scalar| self.bits(scalar).is_some()) => {
                self.constant(Op::ConstantComposite, ty, &ids)
            }
            _ => self.result(Op::CompositeConstruct, ty, &ids),
        }
    }

    /// One scalar of a vector or an array.
    pub fn component(&mut self, vector: Word, ty: Type, index: usize) -> Value {
        self.scalar(Op::CompositeExtract, ty, &[vector, index as Word])
    }

    /// The low word and the high word of a 64-bit value.
    pub fn halves(&mut self, wide: Value) -> [Value; 2] {
        let pair = self.vector_type(Type::Word, 2);
        let halves = self.result(Op::Bitcast, pair, &[wide.id]);
        [0, 1].map(|half| self.component(halves, Type::Word, half))
    }

    /// A pointer to a word within a variable.
    pub fn element(&mut self, class: StorageClass, variable: Word, indices: &[Word]) -> Word {
        self.element_as(Type::Word, class, variable, indices)
    }

    /// A pointer to a scalar of any type within a variable.
    pub fn element_as(
        &mut self,
        ty: Type,
        class: StorageClass,
        variable: Word,
        indices: &[Word],
    ) -> Word {
        let scalar = self.scalar_type(ty);
        let pointer = self.declare_type(Op::TypePointer, &[class as Word, scalar]);
        self.result(Op::AccessChain, pointer, &[&[variable], indices].concat())
    }

    /// A constant word.
    pub fn word(&mut self, word: u32) -> Value {
        self.literal(Type::Word, word.into())
    }

    /// A constant float of any width.
    pub fn float(&mut self, ty: Type, number: f32) -> Value {
        match ty {
            Type::Half => {
                let single = self.float(Type::Float, number);
                self.convert(Op::FConvert, ty, &[single])
            }
            Type::Double => self.literal(ty, f64::from(number).to_bits()),
            _ => self.literal(ty, number.to_bits().into()),
        }
    }

    /// The constant that has the low bits of `bits`.
    pub fn literal(&mut self, ty: Type, bits: u64) -> Value {
        let (type_id, bits) = (self.scalar_type(ty), bits & (u64::MAX >> (64 - ty.bits())));
        let words = [bits as Word, (bits >> 32) as Word];
        let id = match (ty, bits) {
            (Type::Bool, 0) => self.constant(Op::ConstantFalse, type_id, &[]),
            (Type::Bool, _) => self.constant(Op::ConstantTrue, type_id, &[]),
            _ => self.constant(Op::Constant, type_id, &words[..ty.bits().div_ceil(32) as usize]),
        };
        self.literals.insert(id, bits);
        Value { id, ty }
    }

    /// The bits of a scalar, if it is a constant.
    pub fn bits(&self, value: Value) -> Option<u64> {
        self.literals.get(&value.id).copied()
    }

    /// Declares a constant whose type has the id `ty`, unless it has been declared.
    pub fn constant(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        self.declare(op, &[ty], operands)
    }

    /// The id of a scalar's type.
    pub fn scalar_type(&mut self, ty: Type) -> Word {
        match ty {
            Type::Bool => self.declare_type(Op::TypeBool, &[]),
            Type::Short | Type::Word | Type::Long => {
                self.declare_type(Op::TypeInt, &[ty.bits(), 0])
            }
            Type::Half | Type::Float | Type::Double => {
                self.declare_type(Op::TypeFloat, &[ty.bits()])
            }
        }
    }

    /// The id of a vector's type, or of the scalar's if there is only one.
    pub fn vector_type(&mut self, ty: Type, length: Word) -> Word {
        let scalar = self.scalar_type(ty);
        if length == 1 { scalar } else { self.declare_type(Op::TypeVector, &[scalar, length]) }
    }

    /// The id of an array's type.
    pub fn array_type(&mut self, ty: Type, length: u32) -> Word {
        let (scalar, length) = (self.scalar_type(ty), self.word(length));
        self.declare_type(Op::TypeArray, &[scalar, length.id])
    }

    /// Declares a type, unless it has been declared.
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

    /// Declares a variable whose type has the id `ty`.
    pub fn variable(&mut self, class: StorageClass, ty: Word, initial: Option<Word>) -> Word {
        let (pointer, id) =
            (self.declare_type(Op::TypePointer, &[class as Word, ty]), self.new_id());
        let operands = [&[pointer, id, class as Word], initial.as_slice()].concat();
        self.declarations.extend(encode(Op::Variable, &operands));
        id
    }

    /// Appends a decoration.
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
