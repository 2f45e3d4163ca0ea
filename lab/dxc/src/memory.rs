//! Private and workgroup variables, and the instructions that reach them.
//!
//! DXC splits structs, vectors and matrices, so each variable is an array of one scalar type.

use fp64_lab_evaluator::limits::MAX_VARIABLE_SCALARS;
use fp64_lab_fxc::spirv::{Type, Value};
use rspirv::spirv::{Op, Scope, StorageClass, Word};

use crate::shader::{Item, Shader, UNDEFINED};
use crate::tokens::{Shape, Tokens};

/// The address space of workgroup memory.
const GROUP_SHARED: &str = "3";

/// One scalar of a variable.
#[derive(Clone, Copy)]
pub(crate) struct Pointer {
    class: StorageClass,
    variable: Word,
    /// The type that the variable was declared with, whatever the pointer has been cast to.
    ty: Type,
    pub index: Value,
}

impl<'a> Shader<'a> {
    /// Reads a line such as `@name = internal constant [2 x i32] [i32 1, i32 2]`.
    pub fn declare_variable(&mut self, line: &'a str) -> Option<()> {
        let mut tokens = Tokens::new(line);
        let (name, mut class) = (tokens.next()?, StorageClass::Private);
        while !tokens.eat("global") && !tokens.eat("constant") {
            if tokens.next()? == "addrspace" && tokens.nth(1)? == GROUP_SHARED {
                class = StorageClass::Workgroup;
            }
        }
        let shape = tokens.shape()?;
        let initial = self.initializer(&mut tokens, &shape)?;
        let pointer = self.allocate(class, &initial)?;
        self.define(name, pointer);
        Some(())
    }

    fn initializer(&mut self, tokens: &mut Tokens<'a>, shape: &Shape) -> Option<Vec<Value>> {
        let (ty, count) = shape.flattened().filter(|it| it.1 as usize <= MAX_VARIABLE_SCALARS)?;
        let filling = match (tokens.peek(), shape) {
            (None | Some("," | "undef"), _) => UNDEFINED,
            (Some("zeroinitializer"), _) => 0,
            (_, Shape::Array(length, element)) => {
                let mut scalars = Vec::new();
                for _ in 0..*length {
                    // A bracket or a comma comes before each element's type.
                    tokens.next().and_then(|_| tokens.shape())?;
                    scalars.extend(self.initializer(tokens, element)?);
                }
                return tokens.expect("]").map(|()| scalars);
            }
            _ => return Some(vec![self.scalar_of(tokens, ty)?]),
        };
        tokens.ignore(&["undef", "zeroinitializer"]);
        Some(vec![self.out.literal(ty, filling); count as usize])
    }

    fn allocate(&mut self, class: StorageClass, initial: &[Value]) -> Option<Item> {
        let ty = initial.first()?.ty;
        let array = self.out.array_type(ty, u32::try_from(initial.len()).ok()?);
        let ids: Vec<Word> = initial.iter().map(|value| value.id).collect();
        // Direct3D does not initialize workgroup memory.
        let initial = match class {
            StorageClass::Workgroup => None,
            _ => Some(self.out.constant(Op::ConstantComposite, array, &ids)),
        };
        let (variable, index) = (self.out.variable(class, array, initial), self.out.word(0));
        Some(Item::Pointer(Pointer { class, variable, ty, index }))
    }

    /// Translates an instruction that makes or uses a pointer.
    pub fn access(&mut self, opcode: &str, tokens: &mut Tokens<'a>) -> Option<Item> {
        tokens.eat("volatile");
        Some(match opcode {
            "alloca" => {
                let initial = self.initializer(&mut Tokens::new("undef"), &tokens.shape()?)?;
                self.allocate(StorageClass::Private, &initial)?
            }
            "getelementptr" => Item::Pointer(self.element(tokens)?),
            "bitcast" => {
                let pointer = self.pointer(tokens)?;
                tokens.expect("to").and_then(|()| tokens.shape())?;
                Item::Pointer(pointer)
            }
            "load" => {
                let (ty, pointer) = (tokens.scalar_type()?, self.pointer(tokens)?);
                let address = self.address(pointer, ty)?;
                let value = self.out.scalar(Op::Load, pointer.ty, &[address]);
                Item::Scalar(self.out.bitcast(value, ty))
            }
            "store" => {
                let (value, pointer) = (self.typed_scalar(tokens)?, self.pointer(tokens)?);
                let address = self.address(pointer, value.ty)?;
                let value = self.out.bitcast(value, pointer.ty);
                self.out.emit(Op::Store, &[address, value.id]);
                Item::VOID
            }
            "atomicrmw" => {
                let (op, pointer) = (atomic_operation(tokens.next()?)?, self.pointer(tokens)?);
                let value = self.typed_scalar(tokens).filter(|value| value.ty == pointer.ty)?;
                let address = self.address(pointer, value.ty)?;
                Item::Scalar(self.atomic(op, address, value))
            }
            "cmpxchg" => {
                let (pointer, expected) = (self.pointer(tokens)?, self.typed_scalar(tokens)?);
                let value = self.typed_scalar(tokens).filter(|value| value.ty == pointer.ty)?;
                let address = self.address(pointer, value.ty)?;
                let old = self.compare_exchange(address, expected, value);
                Item::Fields(vec![old, self.out.convert(Op::IEqual, Type::Bool, &[old, expected])])
            }
            _ => return None,
        })
    }

    fn pointer(&mut self, tokens: &mut Tokens<'a>) -> Option<Pointer> {
        let Item::Pointer(pointer) = self.typed(tokens)? else { return None };
        Some(pointer)
    }

    /// Each index steps over the whole of one type, and the next index over that type's elements.
    fn element(&mut self, tokens: &mut Tokens<'a>) -> Option<Pointer> {
        let (mut shape, mut pointer) = (tokens.shape()?, self.pointer(tokens)?);
        while tokens.peek() == Some(",") && !tokens.clone().nth(1)?.starts_with('!') {
            let (_, stride) = shape.flattened().filter(|it| it.0.bits() == pointer.ty.bits())?;
            let index = self.typed_scalar(tokens)?;
            let scalars = match self.out.bits(index) {
                Some(index) => self.out.word((index as u32).wrapping_mul(stride)),
                None if index.ty == Type::Word => self.out.apply_with(Op::IMul, index, stride),
                None => return None,
            };
            pointer.index = self.add(pointer.index, scalars);
            shape = if let Shape::Array(_, element) = shape { *element } else { Shape::Other };
        }
        Some(pointer)
    }

    /// SPIR-V's pointer for an access to a `ty`, which must be as wide as the variable's scalars.
    fn address(&mut self, pointer: Pointer, ty: Type) -> Option<Word> {
        let Pointer { class, variable, index, .. } = pointer;
        (ty.bits() == pointer.ty.bits())
            .then(|| self.out.element_as(pointer.ty, class, variable, &[index.id]))
    }

    /// Updates what an address holds, and gives what it held.
    pub fn atomic(&mut self, op: Op, address: Word, value: Value) -> Value {
        let [scope, relaxed] = [Scope::Device as u32, 0].map(|word| self.out.word(word).id);
        self.out.scalar(op, value.ty, &[address, scope, relaxed, value.id])
    }

    pub fn compare_exchange(&mut self, address: Word, expected: Value, value: Value) -> Value {
        let [scope, relaxed] = [Scope::Device as u32, 0].map(|word| self.out.word(word).id);
        let operands = [address, scope, relaxed, relaxed, value.id, expected.id];
        self.out.scalar(Op::AtomicCompareExchange, value.ty, &operands)
    }
}

fn atomic_operation(name: &str) -> Option<Op> {
    Some(match name {
        "xchg" => Op::AtomicExchange,
        "add" => Op::AtomicIAdd,
        "sub" => Op::AtomicISub,
        "and" => Op::AtomicAnd,
        "or" => Op::AtomicOr,
        "xor" => Op::AtomicXor,
        "min" => Op::AtomicSMin,
        "max" => Op::AtomicSMax,
        "umin" => Op::AtomicUMin,
        "umax" => Op::AtomicUMax,
        _ => return None,
    })
}
