//! Handles, which name a resource and say what it is, and the atomics on resources.

use fp64_lab_fxc::spirv::Type;
use rspirv::spirv::{Op, StorageClass, Word};

use crate::instructions::Call;
use crate::shader::{Item, Shader};

/// The register space of the buffers that wgpu fills itself, and that the evaluator fills here.
/// The planes of external textures come after it.
pub(crate) const INTERNAL_SPACE: u32 = 8;

/// DXIL's classes of register, in the order of their numbers.
const CLASSES: [Class; 4] = [Class::ReadOnly, Class::Writable, Class::Constants, Class::Sampler];

/// DXIL's atomic operations, in the order of their numbers.
const ATOMICS: [Op; 9] = [
    Op::AtomicIAdd,
    Op::AtomicAnd,
    Op::AtomicOr,
    Op::AtomicXor,
    Op::AtomicSMin,
    Op::AtomicSMax,
    Op::AtomicUMin,
    Op::AtomicUMax,
    Op::AtomicExchange,
];

/// A resource.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Handle {
    pub class: Class,
    pub group: u32,
    pub binding: u32,
    /// DXIL's number for its kind of buffer or texture.
    pub kind: u8,
    /// DXIL's number for the type of a texture's channels.
    pub channel: u8,
}

/// HLSL's `t`, `u`, `b` and `s` registers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    ReadOnly,
    Writable,
    Constants,
    Sampler,
}

impl Shader<'_> {
    pub fn handle(&mut self, call: &Call) -> Option<Item> {
        let field = |this: &Self, fields: &[_], at: usize| this.out.bits(*fields.get(at)?);
        Some(match (call.name, call.arguments) {
            ("CreateHandleFromBinding", [Item::Fields(range), register, _]) => {
                let [first, last, space, class] = [0, 1, 2, 3].map(|at| field(self, range, at));
                let class = *CLASSES.get(class? as usize)?;
                let registers = [first? as u32, last? as u32];
                let (group, binding) =
                    locate(class, space? as u32, registers, self.number(register)?)?;
                Item::Handle(Handle { class, group, binding, kind: 0, channel: 0 })
            }
            ("AnnotateHandle", [Item::Handle(handle), Item::Fields(properties)]) => {
                let [kind, channel] = [0, 1].map(|at| field(self, properties, at));
                Item::Handle(Handle { kind: kind? as u8, channel: channel? as u8, ..*handle })
            }
            ("AtomicBinOp", [Item::Handle(handle), operation, place @ .., value]) => {
                let (op, value) =
                    (ATOMICS.get(self.number(operation)? as usize)?, self.scalar(value)?);
                let address = self.atomic_address(*handle, place, value.ty)?;
                Item::Scalar(self.atomic(*op, address, value))
            }
            ("AtomicCompareExchange", [Item::Handle(handle), place @ .., expected, value]) => {
                let (expected, value) = (self.scalar(expected)?, self.scalar(value)?);
                let address = self.atomic_address(*handle, place, value.ty)?;
                Item::Scalar(self.compare_exchange(address, expected, value))
            }
            _ => return None,
        })
    }

    fn atomic_address(&mut self, handle: Handle, place: &[Item], ty: Type) -> Option<Word> {
        let place = self.scalars(place)?;
        match ty {
            _ if handle.is_raw_buffer() => self.buffer_address(handle, ty, *place.first()?, 0),
            Type::Word => self.texel_address(handle, &place),
            _ => None,
        }
    }

    /// The variable through which a resource is seen as the type with the id `ty`.
    pub fn resource(&mut self, handle: Handle, class: StorageClass, ty: Word) -> Word {
        let declare = || self.out.resource(class, ty, handle.group, handle.binding);
        *self.resources.entry((handle, ty)).or_insert_with(declare)
    }
}

/// The group and the binding of one of a range of registers.
fn locate(class: Class, space: u32, [first, last]: [u32; 2], register: u32) -> Option<(u32, u32)> {
    match class {
        // naga takes every sampler from a heap, in which its place is taken to be its binding.
        Class::Sampler if first != last => Some((0, register.checked_sub(first)?)),
        _ => (first == last && space <= INTERNAL_SPACE).then_some((space, register)),
    }
}
