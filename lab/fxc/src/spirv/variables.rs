//! The variables that a pipeline fills or reads: resources, inputs and outputs.

use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass, Word};

use super::{Type, Writer};

/// How a pipeline finds an input or an output.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// By its location.
    Location(u32),
    /// As the second of two colours to blend.
    SecondBlendSource,
    /// As a built-in.
    BuiltIn(BuiltIn),
}

impl Writer {
    /// Declares a resource whose type has the id `ty`.
    pub fn resource(&mut self, class: StorageClass, ty: Word, group: u32, binding: u32) -> Word {
        let variable = self.variable(class, ty, None);
        self.decorate(Op::Decorate, &[variable, Decoration::Binding as Word, binding]);
        self.decorate(Op::Decorate, &[variable, Decoration::DescriptorSet as Word, group]);
        variable
    }

    /// A buffer that is one array of scalars.
    pub fn buffer_type(&mut self, ty: Type) -> Word {
        let (scalar, stride) = (self.scalar_type(ty), ty.bits() / 8);
        let array = self.declare_type(Op::TypeRuntimeArray, &[scalar]);
        let block = self.declare_type(Op::TypeStruct, &[array]);
        self.decorate(Op::Decorate, &[array, Decoration::ArrayStride as Word, stride]);
        self.decorate(Op::MemberDecorate, &[block, 0, Decoration::Offset as Word, 0]);
        block
    }

    /// Declares an input or an output of `length` scalars.
    pub fn port(&mut self, class: StorageClass, role: Role, ty: Type, length: usize) -> Word {
        let whole = self.port_composite(role, ty, length).unwrap_or_else(|| self.scalar_type(ty));
        let variable = self.variable(class, whole, None);
        let decorations: &[_] = match role {
            Role::Location(location) => &[(Decoration::Location, location)],
            Role::SecondBlendSource => &[(Decoration::Location, 0), (Decoration::Index, 1)],
            Role::BuiltIn(built_in) => &[(Decoration::BuiltIn, built_in as Word)],
        };
        for &(decoration, argument) in decorations {
            self.decorate(Op::Decorate, &[variable, decoration as Word, argument]);
        }
        variable
    }

    /// The type of an input or an output, unless that is a scalar.
    pub fn port_composite(&mut self, role: Role, ty: Type, length: usize) -> Option<Word> {
        match role {
            Role::BuiltIn(BuiltIn::SampleMask | BuiltIn::ClipDistance) => {
                Some(self.array_type(ty, length as u32))
            }
            _ => (length > 1).then(|| self.vector_type(ty, length as Word)),
        }
    }
}
