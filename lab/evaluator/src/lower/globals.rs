//! A module's declarations, and the entry point's inputs and outputs.

use std::ops::Range;

use fp64_lab_kernel::{Stage, TEXEL_WORDS};
use rspirv::spirv::{BuiltIn, Decoration, Op as Opcode, StorageClass, Word};

use super::place::{Place, Pointer};
use super::{Lowerer, Privates, parse::Instruction, place::Location};
use crate::error::Result;
use crate::ir::{Input, Op, Opaque, Resource, ResourceClass, ResourceId, Type, Value};

impl Lowerer<'_> {
    pub(super) fn entry_point(&mut self) -> Result<()> {
        let mut outputs = Vec::new();
        for declaration in self.module.declarations {
            match declaration.opcode() {
                Opcode::Variable => self.global(declaration, &mut outputs)?,
                opcode if opcode.is_type() => self.declare_type(declaration)?,
                opcode if opcode.is_constant() || opcode == Opcode::Undef => {
                    self.constant(declaration)?;
                }
                _ => {}
            }
        }
        self.call(self.module.entry, Vec::new())?;
        for slot in std::mem::take(&mut self.open_slots) {
            let left = vec![self.slots.get(slot)?];
            self.builder.push(Op::opaque(Opaque::PRIVATE_VARIABLE, left), Type::Void);
        }
        outputs.into_iter().try_for_each(|(id, slots)| self.output(id, slots))
    }

    /// A specialization constant keeps its default.
    pub(super) fn constant(&mut self, constant: &Instruction) -> Result<()> {
        let shape = self.result_shape(constant)?;
        let scalars = match constant.opcode() {
            Opcode::ConstantTrue | Opcode::SpecConstantTrue => vec![Value::TRUE],
            Opcode::ConstantFalse | Opcode::SpecConstantFalse => vec![Value::FALSE],
            Opcode::Constant | Opcode::SpecConstant => {
                let ty = shape.component()?;
                constant.literals().map(|bits| self.builder.constant(ty, bits)).collect()
            }
            Opcode::ConstantComposite | Opcode::SpecConstantComposite => {
                self.construct(constant)?
            }
            Opcode::ConstantNull | Opcode::Undef => self.zeros(&shape)?,
            _ => return self.opaque(constant),
        };
        self.define(constant, scalars)
    }

    fn global(
        &mut self,
        variable: &Instruction,
        outputs: &mut Vec<(Word, Range<usize>)>,
    ) -> Result<()> {
        let shape = self.pointee(variable)?;
        let opaque = |name| Place::Opaque { name, indices: Vec::new() };
        let place = match StorageClass::from_u32(variable.word(0)?) {
            Some(StorageClass::Private) if self.belongs_in_memory(variable)? => {
                return self.variable_in_memory(variable, self.privates == Privates::Open);
            }
            Some(StorageClass::Private) if self.privates == Privates::Open => {
                let found =
                    |&ty| self.builder.push(Op::opaque(Opaque::PRIVATE_VARIABLE, vec![]), ty);
                let scalars: Vec<Value> = shape.types()?.iter().map(found).collect();
                let slots = self.variable_holding(variable, &scalars)?;
                self.open_slots.extend(slots.clone());
                self.writable_globals.push(slots);
                return Ok(());
            }
            Some(class @ (StorageClass::Private | StorageClass::Output)) => {
                let slots = self.variable(variable)?;
                if class == StorageClass::Output {
                    outputs.push((variable.result(), slots.clone()));
                }
                self.writable_globals.push(slots);
                return Ok(());
            }
            Some(StorageClass::Input) => {
                let scalars = self.input(variable.result(), shape.types()?);
                return self.variable_holding(variable, &scalars).map(drop);
            }
            Some(StorageClass::UniformConstant) if shape.parts() == 0 => {
                let resource = self.resource(variable.result(), ResourceClass::Handle);
                let handle = self.builder.push(Op::Handle(resource), shape.component()?);
                return self.variable_holding(variable, &[handle]).map(drop);
            }
            Some(StorageClass::Uniform | StorageClass::PushConstant)
                if !self.is_buffer_block(&shape) =>
            {
                self.buffer(variable.result(), ResourceClass::Uniform)
            }
            Some(StorageClass::Uniform | StorageClass::StorageBuffer) => {
                self.buffer(variable.result(), ResourceClass::Storage)
            }
            Some(StorageClass::UniformConstant) => opaque("an array of bindings"),
            Some(StorageClass::Workgroup) => opaque("workgroup memory"),
            _ => opaque("memory of an unusual storage class"),
        };
        self.define_pointer(variable, Pointer { shape, place });
        Ok(())
    }

    fn buffer(&mut self, id: Word, class: ResourceClass) -> Place {
        Place::Buffer(Location::start_of(self.resource(id, class)))
    }

    fn resource(&mut self, id: Word, class: ResourceClass) -> ResourceId {
        self.interface.resources.push(Resource {
            name: self.module.name(id),
            group: self.module.decoration(id, Decoration::DescriptorSet).unwrap_or(0),
            binding: self.module.decoration(id, Decoration::Binding),
            class,
            read_only: class != ResourceClass::Storage
                || self.module.decoration(id, Decoration::NonWritable).is_some(),
        });
        ResourceId::new(self.interface.resources.len() - 1)
    }

    fn input(&mut self, id: Word, types: &[Type]) -> Vec<Value> {
        let built_in = self.module.decoration(id, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        let scalars = types.iter().enumerate().map(|(axis, &ty)| {
            let op = match (built_in, ty) {
                (Some(BuiltIn::GlobalInvocationId), Type::I32) => {
                    Op::Input(Input::InvocationId(axis as u8))
                }
                (Some(BuiltIn::FragCoord), Type::F32) => Op::Input(Input::FragCoord(axis as u8)),
                (Some(other), _) => Op::opaque(format!("the built-in {other:?}"), Vec::new()),
                (None, _) => Op::opaque(Opaque::STAGE_INPUT, Vec::new()),
            };
            self.builder.push(op, ty)
        });
        scalars.collect()
    }

    fn output(&mut self, id: Word, slots: Range<usize>) -> Result<()> {
        let is_target = self.module.stage == Some(Stage::Fragment)
            && self.module.decoration(id, Decoration::Location) == Some(0)
            && slots.len() <= TEXEL_WORDS;
        for (channel, slot) in (0..).zip(slots) {
            let value = self.slots.get(slot)?;
            let op = if is_target {
                Op::Output(channel, value)
            } else {
                Op::opaque(Opaque::STAGE_OUTPUT, vec![value])
            };
            self.builder.push(op, Type::Void);
        }
        Ok(())
    }
}
