//! Handles, which name a resource and say what it is, and the atomics on resources.

use fp64_lab_fxc::spirv::Type;
use fp64_lab_kernel::IMMEDIATE_BINDING;
use rspirv::spirv::{Op, StorageClass, Word};

use crate::instructions::Call;
use crate::shader::{Item, Shader};

/// The register space of what wgpu binds for itself. The planes of external textures come after it.
const INTERNAL_SPACE: u32 = 8;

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
    pub source: Source,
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

/// Who fills a resource.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Job {
        group: u32,
        binding: u32,
    },
    /// wgpu, with a dispatch's workgroups or a draw's first vertex and instance.
    SpecialConstants,
    /// wgpu, with the place of each sampler in its heap. Here that is the sampler's binding.
    SamplerIndices,
}

impl Shader<'_> {
    pub fn handle(&mut self, call: &Call) -> Option<Item> {
        let field = |this: &Self, fields: &[_], at: usize| this.out.bits(*fields.get(at)?);
        Some(match (call.name, call.arguments) {
            ("CreateHandleFromBinding", [Item::Fields(range), register, _]) => {
                let [first, last, space, class] = [0, 1, 2, 3].map(|at| field(self, range, at));
                let class = *CLASSES.get(class? as usize)?;
                let registers = [first? as u32, last? as u32];
                let source = source(class, space? as u32, registers, self.number(register)?)?;
                Item::Handle(Handle { class, source, kind: 0, channel: 0 })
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
            Type::Word if handle.is_raw_buffer() => self.word_address(handle, *place.first()?, 0),
            Type::Word => self.texel_address(handle, &place),
            _ => None,
        }
    }

    /// The variable of one of the job's resources, whose type has the id `ty`.
    pub fn resource(&mut self, handle: Handle, class: StorageClass, ty: Word) -> Option<Word> {
        let Source::Job { group, binding } = handle.source else { return None };
        let declare = || self.out.resource(class, ty, group, binding);
        Some(*self.resources.entry(handle).or_insert_with(declare))
    }
}

/// Follows the layout that `fp64-lab-translate` gives to naga.
fn source(class: Class, space: u32, [first, last]: [u32; 2], register: u32) -> Option<Source> {
    let bound = |group, binding| Some(Source::Job { group, binding });
    match (class, space, register) {
        (Class::Sampler, ..) if first != last => bound(0, register.checked_sub(first)?),
        // An array of bindings.
        _ if first != last => None,
        (_, ..INTERNAL_SPACE, _) => bound(space, register),
        (Class::Constants, INTERNAL_SPACE, 0) => Some(Source::SpecialConstants),
        (Class::Constants, INTERNAL_SPACE, 1) => bound(0, IMMEDIATE_BINDING),
        (Class::ReadOnly, INTERNAL_SPACE, 0) => Some(Source::SamplerIndices),
        _ => None,
    }
}
