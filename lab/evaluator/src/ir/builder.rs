//! Appends operations to a program.

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::{Action, Binary, Op, Opaque, Operation, Origin, ScopeId, Type, Unary, Value};

/// The program that a [rewrite](super::Program::rewrite) is making. Index it with a [`Value`].
#[derive(Debug)]
pub struct Builder {
    pub(crate) operations: Vec<Operation>,
    pub(crate) scope: ScopeId,
    pub(crate) condition: Value,
    pub(crate) origin: Origin,
    constants: FxHashMap<(Type, u64), Value>,
}

impl Builder {
    pub(crate) fn new() -> Self {
        let mut builder = Self {
            operations: Vec::new(),
            scope: ScopeId::default(),
            condition: Value::TRUE,
            origin: Origin::default(),
            constants: FxHashMap::default(),
        };
        builder.constant(Type::Bool, u32::MAX.into());
        builder.constant(Type::Bool, 0);
        builder
    }

    /// The condition under which the next operation will run.
    pub(crate) fn condition(&self) -> Value {
        self.condition
    }

    /// Appends an operation as it is.
    #[inline]
    pub fn push(&mut self, op: Op, ty: Type) -> Value {
        if let Op::Constant(bits) = op {
            return self.constant(ty, bits);
        }
        self.operations.push(Operation { op, ty, scope: self.scope, origin: self.origin });
        Value::new(self.operations.len() - 1)
    }

    /// Appends an operation that only the lockstep executor runs.
    pub(crate) fn act(&mut self, action: Action, operands: Vec<Value>, ty: Type) -> Value {
        let opaque = Opaque { name: String::new(), operands, action: Some(action) };
        self.push(Op::Opaque(Box::new(opaque)), ty)
    }

    /// The constant with these bits.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        *self.constants.entry((ty, bits)).or_insert_with(|| {
            let (scope, origin) = Default::default();
            self.operations.push(Operation { op: Op::Constant(bits), ty, scope, origin });
            Value::new(self.operations.len() - 1)
        })
    }

    /// A 32-bit integer constant.
    pub fn word(&mut self, word: u32) -> Value {
        self.constant(Type::I32, word.into())
    }

    /// The float constant of type `ty` that is nearest to `number`.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        let bits = match ty {
            Type::F64 => number.to_bits(),
            Type::F16 => half::f16::from_f64(number).to_bits().into(),
            _ => (number as f32).to_bits().into(),
        };
        self.constant(ty, bits)
    }

    /// The bits of `value`, if it is a constant.
    pub fn bits(&self, value: Value) -> Option<u64> {
        match self[value].op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// Applies a function whose result has its operand's type.
    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.convert(op, a, self[a].ty)
    }

    /// Applies a function whose result has the type `to`.
    pub fn convert(&mut self, op: Unary, a: Value, to: Type) -> Value {
        self.push(Op::Unary(op, a), to)
    }

    /// Applies a function of two scalars, folding integer constants where nothing is left open.
    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let operands = self[a].ty;
        let ty = if op.is_comparison() { Type::Bool } else { operands };
        match (operands, self.bits(a), self.bits(b)) {
            (Type::I32 | Type::Bool, Some(a), Some(b)) if !op.is_shift() || b < 32 => {
                self.constant(ty, op.apply(operands, a, b))
            }
            _ => self.push(Op::Binary(op, a, b), ty),
        }
    }

    /// Applies a function to a scalar and an integer constant of its width.
    pub fn binary_with(&mut self, op: Binary, a: Value, constant: u32) -> Value {
        let b = self.constant(self[a].ty, constant.into());
        self.binary(op, a, b)
    }

    /// `accept` where `condition` holds, else `reject`.
    pub fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        self.push(Op::Select(condition, accept, reject), self[accept].ty)
    }

    /// A loop's carried value, which stays the same until [`Self::set_next`].
    pub(crate) fn carry(&mut self, initial: Value) -> Value {
        let next = Value::new(self.operations.len());
        self.push(Op::Carried { initial, next }, self[initial].ty)
    }

    pub(crate) fn set_next(&mut self, carried: Value, value: Value) {
        if let Op::Carried { next, .. } = &mut self.operations[carried.index()].op {
            *next = value;
        }
    }
}

impl Index<Value> for Builder {
    type Output = Operation;

    #[inline]
    fn index(&self, value: Value) -> &Operation {
        &self.operations[value.index()]
    }
}
