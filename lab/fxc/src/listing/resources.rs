//! Declarations, and the binding behind each resource's register.

use fp64_lab_kernel::EntryJob;
use rspirv::spirv::{Op, StorageClass, Word};

use super::Shader;
use super::declaration::{Class, Declaration};
use super::parse::{Operand, Place};
use crate::spirv::Type;

pub(super) const WORD_BYTES: u32 = 4;

/// The register space of the buffers that wgpu fills itself, and that the evaluator fills here.
const INTERNAL_SPACE: u32 = 8;
/// The buffer that ANGLE fills itself. A kernel reads only its textures' base levels, which are 0.
const DRIVER_CONSTANTS: &str = "cb1";

#[derive(Clone, Copy)]
pub(super) struct Resource {
    pub class: Class,
    pub variable: Word,
}

impl Shader<'_> {
    pub(super) fn declare(&mut self, declaration: Declaration) -> Option<()> {
        match declaration {
            Declaration::Redundant => {}
            Declaration::Stage(stage) => self.stage = Some(stage),
            Declaration::WorkgroupSize(size) => self.workgroup_size = Some(size),
            Declaration::SystemValue(register) => self.declare_system_value(register)?,
            Declaration::Array(name, length) => self.declare_array(name, length, None)?,
            Declaration::Constants(words) => {
                self.declare_array("icb", u32::try_from(words.len() / 4).ok()?, Some(&words))?;
            }
            Declaration::Shared { name, stride, bytes } => {
                let ty = self.out.array_type(Type::Word, bytes / WORD_BYTES);
                let variable = self.out.variable(StorageClass::Workgroup, ty, None);
                self.keep(name, Class::Shared(stride), variable);
            }
            Declaration::Register(name, class, rows) => match self.angle_bindings.get(&name) {
                Some(&binding) => self.bind(&name, class, binding, 0)?,
                None if name == DRIVER_CONSTANTS => self.declare_array(&name, rows, Some(&[]))?,
                None => return None,
            },
            Declaration::Resource {
                name,
                class: class @ Class::StructuredBuffer,
                space: INTERNAL_SPACE,
                ..
            } => self.keep(name, class, 0),
            Declaration::Resource { name, class, register, space } => {
                self.bind(name, class, register, space)?;
            }
        }
        Some(())
    }

    fn bind(&mut self, name: &str, class: Class, binding: u32, group: u32) -> Option<()> {
        let is_implied = group == INTERNAL_SPACE || matches!(class, Class::Sampler { .. });
        let lacks = |job: &EntryJob| group != 0 || job.binding_index(binding).is_none();
        if !is_implied && self.job.is_some_and(lacks) {
            return None;
        }
        let (storage, ty) = match class {
            Class::Texture(image) => (StorageClass::UniformConstant, self.out.image_type(image)),
            Class::Sampler { .. } => {
                (StorageClass::UniformConstant, self.out.declare_type(Op::TypeSampler, &[]))
            }
            Class::ConstantBuffer => (StorageClass::Uniform, self.out.buffer_type(Type::Word)),
            Class::RawBuffer => (StorageClass::StorageBuffer, self.out.buffer_type(Type::Word)),
            Class::StructuredBuffer | Class::Shared(_) => return None,
        };
        let variable = self.out.resource(storage, ty, group, binding);
        self.keep(name, class, variable);
        Some(())
    }

    fn keep(&mut self, name: &str, class: Class, variable: Word) {
        self.resources.insert(name.to_owned(), Resource { class, variable });
    }

    /// The resource that an operand names.
    pub(super) fn resource(&self, operand: &Operand) -> Option<Resource> {
        let Place::Named(name, _) = operand.place else { return None };
        self.resources.get(name).copied()
    }
}
