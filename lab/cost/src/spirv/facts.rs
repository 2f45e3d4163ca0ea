//! What a module says about its ids.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Op, StorageClass, Word};
use rustc_hash::FxHashMap;

use super::operands::{MOST_VALUES, id_at, ids};
use crate::graph::REGISTER_COMPONENTS;

pub(crate) struct Facts<'a> {
    definitions: FxHashMap<Word, &'a Instruction>,
    names: FxHashMap<Word, &'a str>,
    /// The register components that a value of each type fills, or that a pointer points to.
    components: FxHashMap<Word, u64>,
    scalars: FxHashMap<Word, u64>,
}

impl<'a> Facts<'a> {
    pub fn new(module: &'a Module) -> Self {
        let defined = module.all_inst_iter().filter_map(|line| Some((line.result_id?, line)));
        let named = module.debug_names.iter().filter_map(|name| match &name.operands[..] {
            [Operand::IdRef(id), Operand::LiteralString(name)] => Some((*id, name.as_str())),
            _ => None,
        });
        let mut facts = Self {
            definitions: defined.collect(),
            names: named.collect(),
            components: FxHashMap::default(),
            scalars: FxHashMap::default(),
        };
        for global in &module.types_global_values {
            let Some(id) = global.result_id else { continue };
            let components = facts.measure(global, REGISTER_COMPONENTS, Self::components);
            let scalars = facts.measure(global, 1, Self::scalars);
            facts.components.extend(components.map(|count| (id, count)));
            facts.scalars.extend(scalars.map(|count| (id, count)));
        }
        facts
    }

    /// The size of a type, given those of earlier ones, if each element is padded to `stride`.
    fn measure(&self, ty: &Instruction, stride: u64, size: fn(&Self, Word) -> u64) -> Option<u64> {
        use Operand::{IdRef, LiteralBit32};
        Some(match (ty.class.opcode, &ty.operands[..]) {
            (Op::TypeInt | Op::TypeFloat, [LiteralBit32(64), ..]) => 2,
            (Op::TypeInt | Op::TypeFloat | Op::TypeBool, _) => 1,
            (Op::TypeVector | Op::TypeMatrix, &[IdRef(part), LiteralBit32(count)]) => {
                size(self, part).saturating_mul(count.into())
            }
            // An index picks a register, so each element takes whole ones.
            (Op::TypeArray, &[IdRef(element), IdRef(length)]) => {
                let element = size(self, element).checked_next_multiple_of(stride);
                element.unwrap_or(u64::MAX).saturating_mul(self.integer(length)?.unsigned_abs())
            }
            (Op::TypeStruct, _) => ids(ty).map(|id| size(self, id)).fold(0, u64::saturating_add),
            (Op::TypePointer, &[_, IdRef(pointee)]) => size(self, pointee),
            _ => return None,
        })
    }

    pub fn definition(&self, id: Word) -> Option<&'a Instruction> {
        self.definitions.get(&id).copied()
    }

    /// The declaration of a value's type.
    pub fn type_of(&self, id: Word) -> Option<&'a Instruction> {
        self.definition(self.definition(id)?.result_type?)
    }

    /// A function's name. glslang writes `add(vf2;vf2;`, and `@main(` for HLSL's entry point.
    pub fn name(&self, id: Word) -> String {
        match self.names.get(&id).and_then(|name| name.trim_start_matches('@').split('(').next()) {
            Some(name) => name.to_owned(),
            None => format!("%{id}"),
        }
    }

    pub fn has_name(&self, id: Word) -> bool {
        self.names.contains_key(&id)
    }

    pub fn is_named(&self, id: Word, name: &str) -> bool {
        self.names.get(&id) == Some(&name)
    }

    /// The scalars in a type, or in what it points to. Unlike registers, they have no padding.
    pub fn scalars(&self, ty: Word) -> u64 {
        self.scalars.get(&ty).copied().unwrap_or(0)
    }

    /// Whether a value is made of floats, or points to such a value.
    pub fn is_float(&self, id: Word) -> bool {
        let inner = |ty: &&Instruction| match ty.class.opcode {
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray => self.definition(id_at(ty, 0)?),
            Op::TypePointer => self.definition(id_at(ty, 1)?),
            _ => None,
        };
        let scalar = std::iter::successors(self.type_of(id), inner).take(MOST_VALUES).last();
        scalar.is_some_and(|scalar| scalar.class.opcode == Op::TypeFloat)
    }

    pub fn components(&self, ty: Word) -> u64 {
        self.components.get(&ty).copied().unwrap_or(0)
    }

    /// The scalar operations in one operation that gives this type.
    pub fn width(&self, ty: Word) -> u64 {
        match self.definition(ty).map(|ty| ty.class.opcode) {
            Some(Op::TypeVector | Op::TypeMatrix) => self.components(ty),
            _ => 1,
        }
    }

    /// Whether the type is an integer, or a vector of them.
    pub fn is_integer(&self, ty: Word) -> bool {
        let scalar = self.definition(ty).and_then(|ty| match ty.class.opcode {
            Op::TypeVector => self.definition(id_at(ty, 0)?),
            _ => Some(ty),
        });
        scalar.is_some_and(|scalar| scalar.class.opcode == Op::TypeInt)
    }

    pub fn is_constant(&self, id: Word) -> bool {
        self.definition(id).is_some_and(|value| value.class.opname.starts_with("Constant"))
    }

    /// The value of a 32-bit integer constant.
    pub fn integer(&self, id: Word) -> Option<i64> {
        use Operand::LiteralBit32;
        let (value, ty) = (self.definition(id)?, self.type_of(id)?);
        match (value.class.opcode, &value.operands[..], &ty.operands[..]) {
            (Op::Constant, [LiteralBit32(bits)], [_, LiteralBit32(0)]) => Some((*bits).into()),
            (Op::Constant, [LiteralBit32(bits)], [_, _]) => Some(bits.cast_signed().into()),
            (Op::ConstantNull, _, _) if ty.class.opcode == Op::TypeInt => Some(0),
            _ => None,
        }
    }

    /// The value of a 32-bit constant, whether an integer or a float.
    pub fn number(&self, id: Word) -> Option<f64> {
        let (value, ty) = (self.definition(id)?, self.type_of(id)?);
        match (value.class.opcode, ty.class.opcode, &value.operands[..]) {
            (Op::Constant, Op::TypeFloat, &[Operand::LiteralBit32(bits)]) => {
                Some(f32::from_bits(bits).into())
            }
            _ => self.integer(id).map(|integer| integer as f64),
        }
    }

    /// Where a pointer points.
    pub fn storage(&self, pointer: Word) -> Option<StorageClass> {
        match self.type_of(pointer)?.operands.first()? {
            Operand::StorageClass(class) => Some(*class),
            _ => None,
        }
    }

    pub fn is_local_variable(&self, id: Word) -> bool {
        self.definition(id).is_some_and(|value| value.class.opcode == Op::Variable)
            && self.storage(id) == Some(StorageClass::Function)
    }

    /// The id and components of a private global.
    pub fn private(&self, id: Word) -> Option<(Word, u64)> {
        let variable = self.definition(id).filter(|value| value.class.opcode == Op::Variable)?;
        let components = self.components(variable.result_type?);
        (self.storage(id)? == StorageClass::Private).then_some((id, components))
    }
}
