//! A module's declarations, and the entry point's inputs and outputs.

use std::ops::Range;

use fp64_lab_kernel::{Stage, TEXEL_WORDS};
use rspirv::spirv::{BuiltIn, Decoration, Op as Opcode, StorageClass, Word};
use rustc_hash::FxHashSet;

use super::place::{Place, Pointer};
use super::shape::Shape;
use super::shape::ShapeKind;
use super::{Lowerer, Privates, parse::Instruction, place::Location};
use crate::error::Result;
use crate::ir::{Input, Layout, Op, Opaque, Resource, ResourceClass, ResourceId, Type, Value};

/// The longest array of images or samplers whose elements are followed.
const MAX_HANDLES: usize = 64;

/// Whether a declaration is of a variable that the code does not use.
fn is_idle(declaration: &Instruction, used: &FxHashSet<Word>) -> bool {
    declaration.opcode() == Opcode::Variable && !used.contains(&declaration.result())
}

impl Lowerer<'_> {
    pub(super) fn entry_point(&mut self) -> Result<()> {
        let mut outputs = Vec::new();
        let used = (self.privates == Privates::OpenWithOutputs)
            .then(|| self.module.ids_reached(self.entry));
        for declaration in self.module.declarations {
            match declaration.opcode() {
                _ if used.as_ref().is_some_and(|used| is_idle(declaration, used)) => {}
                Opcode::Variable => self.global(declaration, &mut outputs)?,
                opcode if opcode.is_type() => self.declare_type(declaration)?,
                opcode if opcode.is_constant() || opcode == Opcode::Undef => {
                    self.constant(declaration)?;
                }
                _ => {}
            }
        }
        self.call(self.entry, Vec::new())?;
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
            Opcode::ConstantNull => self.zeros(&shape)?,
            Opcode::Undef => self.undefined(&shape)?,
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
        let class = match StorageClass::from_u32(variable.word(0)?) {
            Some(StorageClass::Output) if self.privates == Privates::OpenWithOutputs => {
                Some(StorageClass::Private)
            }
            class => class,
        };
        let (id, is_open) = (
            variable.result(),
            matches!(self.privates, Privates::Open | Privates::OpenWithOutputs),
        );
        let place = match class {
            Some(StorageClass::Private) if self.belongs_in_memory(variable)? => {
                return self.variable_in_memory(variable, is_open);
            }
            Some(StorageClass::Private) if is_open => {
                let types = shape.types()?;
                let scalars = self.named(id, &shape, |this, n| {
                    this.builder.push(Op::opaque(Opaque::PRIVATE_VARIABLE, vec![]), types[n])
                });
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
                let scalars = self.input(id, &shape)?;
                return self.variable_holding(variable, &scalars).map(drop);
            }
            Some(StorageClass::UniformConstant)
                if shape.parts() == 0 || (self.is_analysed() && shape.scalars <= MAX_HANDLES) =>
            {
                // Each element of an array is a resource of its own, and they share a binding.
                let mark = self.module.decoration(id, Decoration::NonWritable);
                let handles = shape.types()?.iter().map(|&ty| {
                    let resource = self.resource(id, ResourceClass::Handle, &shape);
                    self.unwritten_images.extend(mark.map(|_| resource));
                    self.builder.push(Op::Handle(resource), ty)
                });
                let handles: Vec<Value> = handles.collect();
                return self.variable_holding(variable, &handles).map(drop);
            }
            Some(StorageClass::Uniform | StorageClass::StorageBuffer)
                if matches!(shape.kind, ShapeKind::Array(..))
                    && self.module.decoration(shape.id, Decoration::ArrayStride).is_none() =>
            {
                opaque("an array of bindings")
            }
            Some(StorageClass::Uniform | StorageClass::PushConstant)
                if !self.is_buffer_block(&shape) =>
            {
                self.buffer(id, ResourceClass::Uniform, &shape)
            }
            Some(StorageClass::Uniform | StorageClass::StorageBuffer) => {
                self.buffer(id, ResourceClass::Storage, &shape)
            }
            Some(StorageClass::UniformConstant) => opaque("an array of bindings"),
            // naga writes the code that clears it.
            Some(StorageClass::Workgroup) if self.is_analysed() || self.is_lockstep() => {
                self.workgroup_variables.push(ResourceId::new(self.interface.resources.len()));
                return self
                    .variable_in_memory(variable, variable.words.len() < 2 || self.is_analysed());
            }
            Some(StorageClass::Workgroup) => opaque("workgroup memory"),
            _ => opaque("memory of an unusual storage class"),
        };
        self.define_pointer(variable, Pointer { shape, place });
        Ok(())
    }

    fn buffer(&mut self, id: Word, class: ResourceClass, shape: &Shape) -> Place {
        Place::Buffer(Location::start_of(self.resource(id, class, shape)))
    }

    fn resource(&mut self, id: Word, class: ResourceClass, shape: &Shape) -> ResourceId {
        let is_named = class != ResourceClass::Handle && self.is_analysed();
        let layout = if is_named { self.layout(shape) } else { Layout::default() };
        self.interface.resources.push(Resource {
            name: self.module.name(id),
            group: self.module.decoration(id, Decoration::DescriptorSet).unwrap_or(0),
            binding: self.module.decoration(id, Decoration::Binding),
            class,
            read_only: class != ResourceClass::Storage
                || self.module.decoration(id, Decoration::NonWritable).is_some()
                // glslang says `readonly` of each member.
                || (self.is_analysed() && shape.parts() == 1 && self.module.member_decoration(shape.id, 0, Decoration::NonWritable).is_some()),
            block: self.module.name(shape.id),
            layout,
        });
        ResourceId::new(self.interface.resources.len() - 1)
    }

    fn input(&mut self, id: Word, shape: &Shape) -> Result<Vec<Value>> {
        if self.is_lockstep() {
            return self.stage_input(id, shape);
        }
        let types = shape.types()?;
        let built_in = self.module.decoration(id, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        Ok(self.named(id, shape, |this, axis| {
            let ty = types[axis];
            let op = match (built_in, ty) {
                (Some(BuiltIn::GlobalInvocationId), Type::I32) => {
                    Op::Input(Input::InvocationId(axis as u8))
                }
                (Some(BuiltIn::FragCoord), Type::F32) => Op::Input(Input::FragCoord(axis as u8)),
                (Some(other), _) => Op::opaque(format!("the built-in {other:?}"), Vec::new()),
                (None, _) => Op::opaque(Opaque::STAGE_INPUT, Vec::new()),
            };
            this.builder.push(op, ty)
        }))
    }

    fn output(&mut self, id: Word, slots: Range<usize>) -> Result<()> {
        if self.is_lockstep() {
            return self.stage_output(id, slots);
        }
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
