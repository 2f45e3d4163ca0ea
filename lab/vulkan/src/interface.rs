//! What a pipeline must supply to a SPIR-V module, and take from it.

use std::collections::{BTreeMap, HashMap, HashSet};

use ash::vk::DescriptorType;
use fp64_lab_kernel::Fault;
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{BuiltIn, Capability, Decoration, Dim, Op, StorageClass, Word};

/// The descriptors in an array whose length is left to the pipeline.
const OPEN_ARRAY_LENGTH: u32 = 16;
/// More locations than any GPU has, which bounds the work on a huge array of varyings.
const MOST_LOCATIONS: u32 = 128;

/// The kind of number at a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Float,
    Signed,
    Unsigned,
}

/// A vertex attribute, a varying or a colour: at most four numbers at one location.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Port {
    pub location: u32,
    pub scalar: Scalar,
    pub components: u32,
}

/// Everything about a module that its pipeline depends on.
#[derive(Default)]
pub(crate) struct Interface {
    /// The type and the number of the descriptors at each set and binding.
    pub descriptors: BTreeMap<(u32, u32), (DescriptorType, u32)>,
    pub has_push_constants: bool,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// It writes a second colour for blending.
    pub has_second_source: bool,
    /// It computes a point's size or reads a place in a point, which only a draw of points needs.
    pub draws_points: bool,
    pub built_ins: HashSet<BuiltIn>,
    pub capabilities: HashSet<Capability>,
    pub extensions: Vec<String>,
}

struct Reader<'a> {
    module: &'a Module,
    globals: HashMap<Word, &'a Instruction>,
    /// Each decoration's first operand, if it has one.
    decorations: HashMap<(Word, Decoration), Option<&'a Operand>>,
}

impl Interface {
    /// Reads a valid module that has one entry point.
    pub fn of(words: &[u32]) -> Result<Self, Fault> {
        let module = rspirv::dr::load_words(words).map_err(Fault::failed)?;
        let reader = Reader::new(&module);
        let mut interface = Self::default();
        let declarations = module.capabilities.iter().chain(&module.extensions);
        for operand in declarations.chain(&module.annotations).flat_map(|it| &it.operands) {
            match operand {
                Operand::Capability(needed) => _ = interface.capabilities.insert(*needed),
                Operand::BuiltIn(used) => _ = interface.built_ins.insert(*used),
                Operand::LiteralString(name) if name.starts_with("SPV_") => {
                    interface.extensions.push(name.clone());
                }
                _ => {}
            }
        }
        let variables = module.types_global_values.iter();
        for variable in variables.filter(|global| global.class.opcode == Op::Variable) {
            interface.add(&reader, variable).ok_or_else(|| {
                Fault::Uncovered("the lab cannot make a pipeline for its interface".to_owned())
            })?;
        }
        interface.draws_points =
            interface.built_ins.contains(&BuiltIn::PointCoord) || reader.computes_point_size();
        Ok(interface)
    }

    fn add(&mut self, reader: &Reader, variable: &Instruction) -> Option<()> {
        let (id, ty) = (variable.result_id?, reader.pointee(variable)?);
        let Operand::StorageClass(class) = *variable.operands.first()? else { return None };
        match (class, reader.number(id, Decoration::Location)) {
            (StorageClass::Output, _) if reader.number(id, Decoration::Index) == Some(1) => {
                self.has_second_source = true;
            }
            (StorageClass::Input, Some(mut at)) => reader.ports(ty, &mut at, &mut self.inputs)?,
            (StorageClass::Output, Some(mut at)) => reader.ports(ty, &mut at, &mut self.outputs)?,
            (StorageClass::PushConstant, _) => self.has_push_constants = true,
            (
                StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer,
                _,
            ) => {
                let set = reader.number(id, Decoration::DescriptorSet)?;
                let binding = reader.number(id, Decoration::Binding)?;
                self.descriptors.insert((set, binding), reader.descriptor(class, ty)?);
            }
            _ => {}
        }
        Some(())
    }
}

impl<'a> Reader<'a> {
    fn new(module: &'a Module) -> Self {
        let globals = module.types_global_values.iter();
        let decorations = module.annotations.iter().filter_map(|it| match &it.operands[..] {
            [Operand::IdRef(id), Operand::Decoration(decoration), rest @ ..] => {
                Some(((*id, *decoration), rest.first()))
            }
            _ => None,
        });
        Self {
            module,
            globals: globals.filter_map(|global| Some((global.result_id?, global))).collect(),
            decorations: decorations.collect(),
        }
    }

    fn number(&self, id: Word, decoration: Decoration) -> Option<u32> {
        literal((*self.decorations.get(&(id, decoration))?)?)
    }

    /// The type or the constant that an operand names.
    fn operand(&self, of: &Instruction, at: usize) -> Option<&'a Instruction> {
        self.globals.get(&of.operands.get(at)?.id_ref_any()?).copied()
    }

    fn constant(&self, of: &Instruction, at: usize) -> Option<u32> {
        literal(self.operand(of, at)?.operands.first()?)
    }

    fn pointee(&self, pointer: &Instruction) -> Option<&'a Instruction> {
        self.operand(self.globals.get(&pointer.result_type?)?, 1)
    }

    fn descriptor(&self, class: StorageClass, ty: &Instruction) -> Option<(DescriptorType, u32)> {
        let kind = match (ty.class.opcode, &ty.operands[..]) {
            (Op::TypeArray | Op::TypeRuntimeArray, _) => {
                let (kind, count) = self.descriptor(class, self.operand(ty, 0)?)?;
                let length = self.constant(ty, 1).unwrap_or(OPEN_ARRAY_LENGTH);
                return Some((kind, count.checked_mul(length)?));
            }
            (Op::TypeStruct, _) => {
                let is_old_storage =
                    self.decorations.contains_key(&(ty.result_id?, Decoration::BufferBlock));
                match class == StorageClass::StorageBuffer || is_old_storage {
                    true => DescriptorType::STORAGE_BUFFER,
                    false => DescriptorType::UNIFORM_BUFFER,
                }
            }
            (Op::TypeSampler, _) => DescriptorType::SAMPLER,
            (Op::TypeSampledImage, _) => DescriptorType::COMBINED_IMAGE_SAMPLER,
            (Op::TypeImage, [_, Operand::Dim(Dim::DimBuffer | Dim::DimSubpassData), ..]) => None?,
            (Op::TypeImage, [_, _, _, _, _, Operand::LiteralBit32(2), ..]) => {
                DescriptorType::STORAGE_IMAGE
            }
            (Op::TypeImage, _) => DescriptorType::SAMPLED_IMAGE,
            (Op::TypeAccelerationStructureKHR, _) => DescriptorType::ACCELERATION_STRUCTURE_KHR,
            _ => None?,
        };
        Some((kind, 1))
    }

    /// Adds a port for each location that a type takes, from `next` on.
    fn ports(&self, ty: &Instruction, next: &mut u32, ports: &mut Vec<Port>) -> Option<()> {
        let mut repeat = |count: u32| {
            let part = self.operand(ty, 0)?;
            (0..count).try_for_each(|_| self.ports(part, next, ports))
        };
        let (scalar, components) = match ty.class.opcode {
            Op::TypeArray => return repeat(self.constant(ty, 1)?),
            Op::TypeMatrix => return repeat(literal(ty.operands.get(1)?)?),
            Op::TypeStruct => {
                let mut members = 0..ty.operands.len();
                return members.try_for_each(|at| self.ports(self.operand(ty, at)?, next, ports));
            }
            Op::TypeVector => (self.operand(ty, 0)?, literal(ty.operands.get(1)?)?),
            _ => (ty, 1),
        };
        let numbers = Vec::from_iter(scalar.operands.iter().filter_map(literal));
        let scalar = match (scalar.class.opcode, &numbers[..]) {
            (Op::TypeFloat, [32]) => Scalar::Float,
            (Op::TypeInt, [32, 1]) => Scalar::Signed,
            (Op::TypeInt, [32, 0]) => Scalar::Unsigned,
            _ => None?,
        };
        ports.push(Port { location: *next, scalar, components });
        *next = next.checked_add(1).filter(|next| *next <= MOST_LOCATIONS)?;
        Some(())
    }

    /// naga gives every vertex shader a constant size, so only a computed one tells of points.
    fn computes_point_size(&self) -> bool {
        let is_size = Operand::BuiltIn(BuiltIn::PointSize);
        let (mut places, mut members) = (HashSet::new(), HashSet::new());
        for annotation in &self.module.annotations {
            match &annotation.operands[..] {
                [Operand::IdRef(id), _, last] if *last == is_size => _ = places.insert(*id),
                [Operand::IdRef(block), member, _, last] if *last == is_size => {
                    members.insert((Some(*block), literal(member)));
                }
                _ => {}
            }
        }
        let blocks = self.module.functions.iter().flat_map(|function| &function.blocks);
        blocks.flat_map(|block| &block.instructions).any(|instruction| {
            match (instruction.class.opcode, &instruction.operands[..]) {
                (Op::AccessChain, [_, _]) => {
                    let block = self.operand(instruction, 0).and_then(|base| self.pointee(base));
                    let member = (block.and_then(|it| it.result_id), self.constant(instruction, 1));
                    places.extend(instruction.result_id.filter(|_| members.contains(&member)));
                    false
                }
                (Op::Store, [Operand::IdRef(place), Operand::IdRef(value), ..]) => {
                    places.contains(place) && !self.globals.contains_key(value)
                }
                _ => false,
            }
        })
    }
}

fn literal(operand: &Operand) -> Option<u32> {
    match operand {
        Operand::LiteralBit32(number) => Some(*number),
        _ => None,
    }
}
